package operand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Operand is a pod that the subject runs.
type Operand struct {
	*corev1.Pod
	// Of says what it belongs to, as in "each Database". It names no instance.
	Of string

	// instances has the one that a user made first, and then any between that and the pod. The pod of a shipped object has none.
	instances []*instance
	// traits are those of its labels that it was given by its operator, and has kept.
	traits map[string]trait
}

// Findings is what a watch has seen.
type Findings struct {
	Operands []Operand
	// Groups has each of them once. Their order owes nothing to any name of a pod or an instance.
	Groups []*Group
	// Others are the pods that are none, and Doubts tell of those among them that may be.
	Others []*corev1.Pod
	Doubts []string
}

// Findings sorts the pods that have been seen so far.
func (w *Watch) Findings() Findings {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var found Findings
	for _, pod := range slices.SortedFunc(maps.Values(w.pods), func(a, b *history) int { return cmp.Compare(a.UID, b.UID) }) {
		if pod.leftOver {
			continue
		}
		operand, doubt := w.trace(pod)
		if operand.Of != "" {
			found.Operands = append(found.Operands, operand)
			continue
		}
		found.Others = append(found.Others, pod.Pod)
		if doubt != "" {
			found.Doubts = append(found.Doubts, doubt)
		}
	}
	compareInstances(found.Operands)
	found.Groups = found.group(w.subject.Namespaces)
	found.Doubts = slices.Compact(slices.Sorted(slices.Values(found.Doubts)))
	return found
}

// trace follows a pod's owners up to an instance, or to an object that came with the subject.
func (w *Watch) trace(pod *history) (operand Operand, doubt string) {
	operand.Pod = pod.Pod
	for _, owner := range slices.Backward(pod.owners) {
		if of := w.instances[owner.GetUID()]; of != nil {
			operand.instances = append(operand.instances, of)
		}
	}
	if len(operand.instances) == 0 {
		operand.instances, doubt = w.unowned(pod)
	}
	operand.traits = traitsOf(pod, operand.instances)
	switch {
	case slices.Contains(w.subject.Workloads, workload.OwnerOf(pod)) && !operand.bearsItsInstancesName():
		return Operand{}, ""
	case len(operand.instances) > 0:
		operand.Of = "each " + operand.instances[0].GetKind()
	default:
		operand.Of = w.shippedOwner(pod)
	}
	return operand, doubt
}

func (w *Watch) shippedOwner(pod *history) string {
	refs := []workload.Ref{{Kind: "Pod", Key: client.ObjectKeyFromObject(pod)}}
	for _, owner := range pod.owners {
		refs = append(refs, workload.Ref{Kind: owner.GetKind(), Key: client.ObjectKeyFromObject(owner)})
	}
	for _, ref := range slices.Backward(refs) {
		if w.subject.Shipped(ref.Kind, ref.Key) || slices.Contains(w.subject.Workloads, ref) {
			return fmt.Sprintf("the %s %s", ref.Kind, ref.Key.Name)
		}
	}
	return ""
}

// unowned finds the instances of a pod that cannot have one as its owner, since it runs in another namespace. Two things must show it:
// the field manager that reconciles instances wrote what runs the pod, and that names an instance. One alone is a doubt.
func (w *Watch) unowned(pod *history) (named []*instance, doubt string) {
	var top client.Object = pod.Pod
	kind := "Pod"
	if len(pod.owners) > 0 {
		last := pod.owners[len(pod.owners)-1]
		top, kind = last, last.GetKind()
	}
	var makers []string
	for _, writer := range top.GetManagedFields() {
		if writer.Subresource == "" && workload.Wrote(writer, "spec") {
			makers = append(makers, writer.Manager)
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(w.instances)) {
		if of := w.instances[uid]; of.isNamedBy(top) || of.isNamedBy(pod) {
			named = append(named, of)
		}
	}
	// Of "orders" and "orders-eu", a pod that names the second names both.
	slices.SortStableFunc(named, func(a, b *instance) int { return cmp.Compare(len(b.GetName()), len(a.GetName())) })
	isUser := func(manager string) bool { return w.users.Has(manager) || strings.HasPrefix(manager, "kubectl") }
	byOperator := slices.ContainsFunc(makers, func(manager string) bool { return w.operators.Has(manager) && !isUser(manager) })
	byUser := slices.ContainsFunc(makers, func(manager string) bool { return isUser(manager) && !w.operators.Has(manager) })
	switch {
	case w.subject.Shipped(kind, client.ObjectKeyFromObject(top)):
		return nil, ""
	case byOperator && len(named) > 0:
		return named, ""
	case byOperator:
		return nil, fmt.Sprintf("the pods of a %s that the operator may have made, but that has no owner and names no instance", kind)
	case pod.orphaned:
		return nil, "pods whose owner was gone before it could be read"
	case len(named) > 0 && !byUser:
		return nil, fmt.Sprintf("the pods of a %s that names a %s, but is not seen to be the operator's work", kind, named[0].GetKind())
	default:
		return nil, ""
	}
}

// templateLabels returns those that a pod's controller gives all its pods. A webhook may add more, in this cluster only.
func templateLabels(pod *history) map[string]string {
	for _, owner := range pod.owners {
		given, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "template", "metadata", "labels")
		if _, has, _ := unstructured.NestedFieldNoCopy(owner.Object, "spec", "template"); has && metav1.IsControlledBy(pod, owner) && workload.Kind(owner.GetKind()) != "" {
			return shared(pod.steady, given)
		}
	}
	return pod.steady
}

// Has reports whether a pod is one of the operands.
func (f Findings) Has(pod *corev1.Pod) bool {
	return pod != nil && slices.ContainsFunc(f.Operands, func(operand Operand) bool { return operand.UID == pod.UID })
}

// Pods returns those of the operands.
func (f Findings) Pods() (pods []*corev1.Pod) {
	for _, operand := range f.Operands {
		pods = append(pods, operand.Pod)
	}
	return pods
}

// Workloads returns the Deployments, DaemonSets and StatefulSets that run some of the operands.
func (f Findings) Workloads(keep func(*corev1.Pod) bool) (refs []workload.Ref) {
	for _, operand := range f.Operands {
		if ref := workload.OwnerOf(operand); slices.Contains(workload.PartyKinds, ref.Kind) && keep(operand.Pod) {
			refs = append(refs, ref)
		}
	}
	return prose.Distinct(refs)
}

// CanRestrict reports whether a pod is in a group that a policy can be for.
func (f Findings) CanRestrict(pod *corev1.Pod) bool {
	return slices.ContainsFunc(f.Groups, func(group *Group) bool { return group.Unfit == "" && group.Selects(pod) })
}
