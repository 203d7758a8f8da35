package draft

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// candidate is a workload that could be a party.
type candidate struct {
	*workload.Workload
	// party is its name in the contract, if it is restricted there.
	party string
	// group is set for an operand's pod, which stands for all that its group's selector matches.
	group *operand.Group
}

func (r *candidate) runs(pod *corev1.Pod) bool {
	if r.group != nil {
		return r.group.Selects(pod)
	}
	return r.Ref().Runs(pod)
}

// candidatesIn lists those of one namespace, or of all, in the order of their names.
func candidatesIn(ctx context.Context, reader client.Reader, namespace string) (all []*candidate, err error) {
	workloads, err := workload.List(ctx, reader, namespace, workload.PartyKinds...)
	for _, w := range workloads {
		all = append(all, &candidate{Workload: w})
	}
	slices.SortStableFunc(all, func(a, b *candidate) int { return strings.Compare(a.String(), b.String()) })
	return all, kube.IgnoreNotCollected(err)
}

func (r *candidate) asParty() contract.Party {
	switch name := contract.Name(r.String()); r.Kind {
	case "DaemonSet":
		return contract.Party{DaemonSet: name, Selector: r.Selector}
	case "StatefulSet":
		return contract.Party{StatefulSet: name, Selector: r.Selector}
	default:
		return contract.Party{Deployment: name, Selector: r.Selector}
	}
}

// restrict makes a restricted party of a workload, or says why it cannot be one.
func (d *Draft) restrict(r *candidate, party contract.Party, why string) {
	switch {
	case r.HostNetwork:
		d.Remarkf("The %s is NOT RESTRICTED, since no policy applies to the host's network.", r.Title())
	case r.State == workload.NoReplicas:
		d.Remarkf("The %s is NOT RESTRICTED, since it runs no pod.", r.Title())
	default:
		party.Restricted = true
		r.party = d.party(strings.TrimPrefix(r.Name, d.Name+"-"), party, "The %s, %s.", r.Title(), why)
	}
}
