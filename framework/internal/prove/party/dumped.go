package party

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// FindInDump returns members to compute verdicts for. A workload or its pods must be in the dump; the rest are taken from the contract.
func (d Directory) FindInDump(ctx context.Context, names []string) (Members, error) {
	members, stack := Members{}, cmp.Or(d.Stack, netpol.IPv4Only)
	for _, name := range names {
		switch party := d.Contract.Parties[name]; {
		case d.Contract.IsRole(name):
			members[name] = d.dumpedRole(ctx, name, stack)
		case party.Outside:
			members[name] = []*Member{{End: result.End{Name: name}, Kind: OutsideHost, Endpoint: netpol.Endpoint{Name: name, External: true}}}
		case party.Nodes != "":
			members[name] = d.dumpedNodes(ctx, name, party.Nodes, stack)
		case party.StandIn != nil:
			standIn := party.StandIn
			members[name] = []*Member{{End: result.End{Name: standIn.Namespace + "/" + name}, Kind: StandInPod, Endpoint: netpol.Endpoint{
				Namespace: standIn.Namespace, Name: name, Labels: standIn.Labels, Ports: standIn.ContainerPorts(),
				NamespaceLabels: labels.Merge(LabelsOfNamespace(ctx, d.Reader, standIn.Namespace), namespaceLabels(d.Contract, standIn.Namespace)),
			}}}
		case ComesLate(party):
			var err error
			if members[name], err = d.late(ctx, name, false); err != nil {
				return nil, fmt.Errorf("party %s: %w", name, err)
			}
		default:
			var err error
			if members[name], err = d.dumpedPods(ctx, name, workload.Of(party)); err != nil && party.Restricted {
				return nil, fmt.Errorf("party %s: %w", name, err)
			} else if err != nil {
				members[name] = d.missing(name, fmt.Sprintf("the dump lacks %s or its pods", party.Workload()))
			}
		}
		for _, member := range members[name] {
			member.Endpoint.Assumed = stack
			member.Party, member.Reserved = name, append(member.Reserved, d.Contract.Parties[name].Serves...)
		}
	}
	return members, nil
}

// dumpedNodes returns a member for each address that the dump gives a role's nodes, or else one with no address.
// On a dual-stack cluster a member is a pair of addresses.
func (d Directory) dumpedNodes(ctx context.Context, name string, role contract.Nodes, stack netpol.Stack) (members []*Member) {
	// Either list may not have been collected.
	var nodes corev1.NodeList
	_ = d.Reader.List(ctx, &nodes)
	add := func(node string, texts ...string) {
		for {
			var own []string
			for _, family := range stack.Families() {
				if at := slices.IndexFunc(texts, func(text string) bool { return netpol.AddressIn(family, text).IsValid() }); at >= 0 {
					own = append(own, texts[at])
					texts = slices.Delete(texts, at, at+1)
				}
			}
			if len(own) == 0 {
				return
			}
			members = append(members, &Member{End: result.End{Name: node, Node: node}, Kind: Node, Endpoint: nodeEndpoint(node, role, own...)})
		}
	}
	for _, node := range nodes.Items {
		var internal []string
		for _, address := range node.Status.Addresses {
			if address.Type == corev1.NodeInternalIP && workload.RoleOf(&node) == role {
				internal = append(internal, address.Address)
			}
		}
		add(node.Name, internal...)
	}
	if len(members) == 0 && role == contract.ControlPlane {
		targets, _ := workload.Targets(ctx, d.Reader, workload.KubernetesService)
		for _, target := range targets {
			add(target.Address.String(), target.Address.String())
		}
	}
	if len(members) == 0 {
		return []*Member{{End: result.End{Name: name, Node: name}, Kind: Node, Endpoint: nodeEndpoint(name, role)}}
	}
	return members
}

// dumpedPods returns a workload's running pods or, where the dump has none, the pod that its template would give.
func (d Directory) dumpedPods(ctx context.Context, name string, ref workload.Ref) ([]*Member, error) {
	template, noTemplate := ref.Template(ctx, d.Reader)
	// Pods that were not collected leave the template, whose absence is the error to give.
	pods, _ := workload.RunningPods(ctx, d.Reader, ref.Key.Namespace)
	if pods = ref.Among(pods); len(pods) == 0 {
		pods = template.Pods
	}
	if len(pods) == 0 {
		return nil, noTemplate
	}
	selector := cmp.Or(template.Selector, &metav1.LabelSelector{MatchLabels: workload.OfEveryReplica(pods[0].Labels)})
	return d.ofPods(ctx, name, RealPod, pods, selector)
}

// OfWorkload returns members to compute verdicts for, of a workload that need be no party. Its name stands for one.
func (d Directory) OfWorkload(ctx context.Context, ref workload.Ref) ([]*Member, error) {
	members, err := d.dumpedPods(ctx, ref.Key.String(), ref)
	for _, member := range members {
		member.Party, member.Endpoint.Assumed = ref.Key.String(), cmp.Or(d.Stack, netpol.IPv4Only)
	}
	return members, err
}
