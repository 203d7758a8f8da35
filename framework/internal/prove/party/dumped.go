package party

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// FindInDump returns members to compute verdicts for. A workload or its pods must be in the dump; the rest are taken from the contract.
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
			found, err := d.dumpedPods(ctx, name)
			if err != nil && party.Restricted {
				return nil, fmt.Errorf("party %s: %w", name, err)
			}
			for _, member := range found {
				member.Party, member.Reserved = name, append(member.Reserved, party.Serves...)
			}
			members[name] = found
			if err != nil {
				members[name] = Absent(name, fmt.Sprintf("the dump lacks %s or its pods", party.Deployment+party.DaemonSet))
			}
		}
	}
	return members, nil
}

// dumpedPods returns a workload's running pods or, where the dump has none, the pod that its template would give.
func (d Directory) dumpedPods(ctx context.Context, name string) ([]*Member, error) {
	party := d.Contract.Parties[name]
	key := (party.Deployment + party.DaemonSet).Key()
	var list corev1.PodList
	// Pods that were not collected leave the template, whose absence is the error to give.
	_ = d.Reader.List(ctx, &list, client.InNamespace(key.Namespace))
	if pods := slices.DeleteFunc(running(list.Items), func(pod corev1.Pod) bool { return !belongsTo(pod, key.Name) }); len(pods) > 0 {
		return d.ofPods(ctx, name, RealPod, pods)
	}
	var deployment appsv1.Deployment
	var set appsv1.DaemonSet
	workload, template := client.Object(&deployment), &deployment.Spec.Template
	if party.DaemonSet != "" {
		workload, template = &set, &set.Spec.Template
	}
	if err := d.Reader.Get(ctx, key, workload); err != nil {
		return nil, err
	}
	template.Namespace, template.Name = key.Namespace, key.Name
	return d.ofPods(ctx, name, RealPod, []corev1.Pod{{ObjectMeta: template.ObjectMeta, Spec: template.Spec}})
}
