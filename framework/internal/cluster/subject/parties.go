package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// MistakeError is a mistake in a user's contract that only a cluster or a dump can show.
type MistakeError struct{ File, Place, Cause string }

func (e *MistakeError) Error() string {
	return spelling.Reread(e.File).Errorf(e.Place, "%s", e.Cause).Error()
}

// CheckParties returns a *MistakeError if one of the named parties of a user's contract can have no pod.
// A built-in contract is not the user's to fix, so there it is for the specs to say what is missing.
func (s *Suite) CheckParties(ctx context.Context, reader client.Reader, names []string) (unread error) {
	if s.File == "" {
		return nil
	}
	for _, name := range names {
		ref := workload.Of(s.Contract.Parties[name])
		// A Job may be gone, or yet to come.
		if ref.Key.Name == "" || ref.Kind == "Job" {
			continue
		}
		cause, err := whyNoPod(ctx, reader, ref)
		if cause != "" {
			key := strings.ToLower(ref.Kind[:1]) + ref.Kind[1:]
			return &MistakeError{File: s.File, Place: "parties." + name + "." + key, Cause: cause}
		}
		unread = errors.Join(unread, err)
	}
	return unread
}

// findLateParties says which parties still lack the pods or the template that the operator is to make, and keeps those that may go again.
func (p *Prepared) findLateParties(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) (lacking error) {
	for name, described := range of.Parties {
		if !party.ComesLate(described) || described.Optional {
			continue
		}
		known := slices.Concat(p.Manifests, p.Hooks, p.Made)
		members, err := party.Directory{Reader: cluster, Contract: of, Shipped: known}.Find(ctx, []string{name})
		lacking = errors.Join(lacking, err)
		for _, member := range members[name] {
			switch {
			case member.Absent != "" && !member.Excused:
				lacking = errors.Join(lacking, errors.New(member.Absent))
			case member.Kind == party.RealPod && member.Stays() && member.Absent == "" && !workload.IsReady(member.Pod):
				lacking = errors.Join(lacking, fmt.Errorf("the pod %s is not Ready", member.Name))
			case member.Kind == party.Template && (member.Of.Kind == "Job" || member.Of.Kind == "Pod"):
				object := member.Of.Object()
				if !slices.ContainsFunc(known, sameAs(object)) && cluster.Get(ctx, member.Of.Key, object) == nil {
					p.Made = append(p.Made, object)
				}
			}
		}
	}
	return lacking
}

func whyNoPod(ctx context.Context, reader client.Reader, ref workload.Ref) (cause string, err error) {
	object := ref.Object()
	err = reader.Get(ctx, ref.Key, object)
	replicas, stated, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	switch {
	case apierrors.IsNotFound(err):
		// The mistake stands without a hint.
		others, _ := workload.List(ctx, reader, metav1.NamespaceAll, ref.Kind)
		var names []string
		for _, other := range others {
			names = append(names, other.Ref().Key.String())
		}
		cause = fmt.Sprintf("there is no %s%s", ref, spelling.Hint(ref.Key.String(), names))
	case stated && replicas == 0:
		cause = fmt.Sprintf("the %s matches no pod: it has 0 replicas", ref)
	case kube.FitsNoNode(object):
		cause = fmt.Sprintf("the %s matches no pod: it fits no node", ref)
	}
	return cause, err
}
