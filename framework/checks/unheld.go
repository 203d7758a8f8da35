package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// JudgesRealPods makes the spec inconclusive if a restricted party has no real pod while the subject has pods that are no party's.
// Those may be the ones that were meant.
func JudgesRealPods(ctx context.Context) {
	ginkgo.GinkgoHelper()
	of := suite.Contract()
	directory := ginkgorun.Current().Directory()
	coverage, err := directory.Coverage(ctx)
	suite.Must(err)
	if len(coverage.Empty) == 0 {
		return
	}
	unheld, err := footprint.FindUnheld(ctx, directory, coverage)
	suite.Must(err)
	for _, name := range coverage.Empty {
		suspects := slices.Clone(unheld.Subjects)
		for _, w := range unheld.Others {
			// In a cluster of our own, what runs where the real pods were expected is the subject's, with an owner or without.
			standIn := of.Parties[name].StandIn
			if suite.OwnCluster() && standIn != nil && len(standIn.RealLabels) > 0 && w.Namespace == standIn.Namespace {
				suspects = append(suspects, w)
			}
		}
		for _, w := range suspects {
			if w.Kind == "Deployment" && w.Ref().Key == of.Install.Operator.Key() {
				continue
			}
			suite.Gap(result.Gap{
				Key: name + " " + w.Title(), Objects: []result.Object{w.Object()},
				Message: fmt.Sprintf("no real pod was judged for the party %s, and the subject's %s is no party's", name, unheld.Describe(w)),
				Fix:     "correct the labels of " + name + " and of its policies, or make that workload a party",
			})
		}
		note("the party %s has no real pod and no template", name)
	}
}

// AdviseOfUnlistedPods reports each workload of the subject's that no party holds and no policy restricts.
func AdviseOfUnlistedPods(ctx context.Context) {
	ginkgo.GinkgoHelper()
	spec := ginkgorun.Current()
	directory := spec.Directory()
	coverage, err := directory.Coverage(ctx)
	suite.Must(err)
	unheld, err := footprint.FindUnheld(ctx, directory, coverage)
	suite.Must(err)
	if len(spec.Shipped) == 0 {
		note("the subject's manifests are not known, so its workloads were found only by their owners and their Helm release")
	}
	var findings []result.Finding
	var read workload.Memo[netpol.Policies]
	for _, w := range unheld.Subjects {
		policies, err := read.Get(w.Namespace, func() (netpol.Policies, error) {
			return netpol.Read(ctx, suite.Objects(), spec.Plugin(), w.Namespace)
		})
		// Any input but a must-gather may be all that there is.
		if missing, is := errors.AsType[*kube.NotCollectedError](err); err != nil && (!is || missing.MustGather) {
			suite.Gap(fmt.Errorf("the policies of the %s are not known: %w", w.Title(), err))
			continue
		}
		namespace := party.LabelsOfNamespace(ctx, suite.Objects(), w.Namespace)
		if slices.ContainsFunc(unheld.PodsOf(w), func(pod netpol.Endpoint) bool {
			pod.NamespaceLabels = namespace
			return isWideOpen(policies, pod)
		}) {
			findings = append(findings, result.Finding{
				Key: w.Title(), Objects: []result.Object{w.Object()},
				Message: fmt.Sprintf("the subject's %s is no party's, and no policy restricts it", unheld.Describe(w)),
				Fix:     "make it a restricted party, and give it a policy; if it needs none, make it a party that is not restricted",
			})
		}
	}
	spec.Advise(findings...)
}

func isWideOpen(policies netpol.Policies, pod netpol.Endpoint) bool {
	openings, unread := policies.Openings(pod)
	return len(unread) == 0 && !slices.ContainsFunc(netpol.Directions, func(direction networkingv1.PolicyType) bool {
		return !netpol.Between(netpol.Anyone(), netpol.AllPorts()).Minus(netpol.Through(openings, direction)).Empty()
	})
}
