package party

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// FindInDump returns members to compute verdicts for. Real pods must be in the dump; the rest are taken from the contract.
func (d Directory) FindInDump(ctx context.Context, names []string) (Members, error) {
	members := Members{}
	for _, name := range names {
		switch party := d.Contract.Parties[name]; {
		case party.Outside || party.Nodes != "":
			members[name] = []*Member{{End: result.End{Party: name, Name: name}, Kind: OutsideHost, Endpoint: netpol.Endpoint{Name: name, External: true}}}
		case party.StandIn != nil:
			standIn := party.StandIn
			// A namespace that the dump lacks has only the labels that the contract gives it.
			var namespace corev1.Namespace
			_ = d.Reader.Get(ctx, client.ObjectKey{Name: standIn.Namespace}, &namespace)
			members[name] = []*Member{{End: result.End{Party: name, Name: standIn.Namespace + "/" + name}, Kind: StandInPod, Endpoint: netpol.Endpoint{
				Namespace: standIn.Namespace, Name: name, Labels: standIn.Labels, Ports: standIn.ContainerPorts(),
				NamespaceLabels: labels.Merge(namespace.Labels, standIn.NamespaceLabels),
			}}}
		default:
			found, err := d.Find(ctx, []string{name})
			if err != nil && party.Restricted {
				return nil, err
			}
			members[name] = found[name]
			if err != nil {
				members[name] = Absent(name, fmt.Sprintf("the dump lacks %s or its pods", party.Deployment+party.DaemonSet))
			}
		}
	}
	return members, nil
}
