package traffic

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
)

// Probe tries every selected cell once, and keeps the verdicts as the spec's evidence.
// In an audit it computes them from the dump's policies.
func Probe(ctx context.Context, selections ...Selection) Cells {
	ginkgo.GinkgoHelper()
	return record(observe(ctx, selections))
}

// Await probes until a change has reached the wire, and reports how long that took.
// It returns the last verdicts, which are as expected unless the deadline passed.
func Await(ctx context.Context, what string, deadline time.Duration, selections ...Selection) Cells {
	ginkgo.GinkgoHelper()
	began := time.Now()
	var last Cells
	// The probes get the spec's context: one that the deadline cut short would be inconclusive.
	if suite.Within(ctx, deadline, func(context.Context) error {
		if last = observe(ctx, selections); len(last.surprises())+len(last.doubts()) > 0 {
			return errors.New("not yet")
		}
		return nil
	}) == nil && suite.Live() {
		suite.Took(what, began)
	}
	return record(last)
}

func record(cells Cells) Cells {
	evidence := &ginkgorun.Current().Evidence
	evidence.Cells = append(evidence.Cells, cells.cells...)
	return cells
}

func network() *probe.Network {
	suite.Cluster()
	return ginkgorun.Current().Network()
}

func find(ctx context.Context, parties []string) (members party.Members) {
	ginkgo.GinkgoHelper()
	directory := ginkgorun.Current().Directory()
	lookUp := directory.FindInDump
	if suite.Live() {
		lookUp = directory.Find
	}
	suite.Must(suite.Within(ctx, wait.PodsPresent, func(ctx context.Context) (err error) {
		members, err = lookUp(ctx, parties)
		return err
	}))
	return members
}

func observe(ctx context.Context, selections []Selection) Cells {
	ginkgo.GinkgoHelper()
	var picked []plan.Selection
	for _, selection := range selections {
		picked = append(picked, selection.picked)
	}
	planned := plan.Cells(suite.Contract(), find(ctx, plan.Parties(suite.Contract(), picked...)), picked...)
	if !suite.Live() {
		return compute(ctx, planned)
	}
	cells := network().Observe(ctx, planned)
	policies := newPolicyReader()
	for i, cell := range cells {
		if cell.Surprising() && cell.Verdict != result.NotListening {
			cells[i].Reason = explanation(cell, policies.decide(ctx, planned[i]))
		}
	}
	return Cells{cells}
}

func explanation(cell result.Cell, decision netpol.Decision) string {
	if decision.Allowed == (cell.Verdict == result.Allowed) {
		return decision.String()
	}
	return "no NetworkPolicy accounts for this; by them it is " + decision.String()
}

func compute(ctx context.Context, planned []plan.Cell) Cells {
	var cells []result.Cell
	policies := newPolicyReader()
	for _, one := range planned {
		cell := one.Result()
		if one.Service != nil {
			continue
		}
		if cell.Expected != result.Unjudged {
			decision := policies.decide(ctx, one)
			if cell.Verdict, cell.Proof = result.Denied, result.Computed; decision.Allowed {
				cell.Verdict = result.Allowed
			}
			if cell.Surprising() {
				cell.Reason = decision.String()
			}
		}
		cells = append(cells, cell)
	}
	return Cells{cells}
}

// policyReader reads each namespace's policies once.
type policyReader struct {
	subject     []string
	byNamespace map[string][]networkingv1.NetworkPolicy
}

func newPolicyReader() policyReader {
	return policyReader{subject: subject.Namespaces(suite.Contract()), byNamespace: map[string][]networkingv1.NetworkPolicy{}}
}

func (r policyReader) decide(ctx context.Context, cell plan.Cell) netpol.Decision {
	var policies []networkingv1.NetworkPolicy
	ends := map[string]bool{}
	for _, end := range []*party.Member{cell.From, cell.To[0]} {
		namespace := end.Endpoint.Namespace
		// Only the subject's namespaces have to be in a dump, and a peer's own policies are not the subject's doing.
		if namespace == "" || ends[namespace] || (!suite.Live() && !slices.Contains(r.subject, namespace)) {
			continue
		}
		ends[namespace] = true
		if _, read := r.byNamespace[namespace]; !read {
			var list networkingv1.NetworkPolicyList
			suite.Must(suite.Objects().List(ctx, &list, client.InNamespace(namespace)))
			r.byNamespace[namespace] = list.Items
		}
		policies = append(policies, r.byNamespace[namespace]...)
	}
	var objects []client.Object
	for i := range policies {
		objects = append(objects, &policies[i])
	}
	return netpol.Of(netpol.AsDocumented, objects...).Decide(cell.From.Endpoint, cell.To[0].Endpoint, cell.Port.Number, cell.Port.Protocol)
}
