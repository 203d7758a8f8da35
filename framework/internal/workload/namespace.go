package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Namespace holds the pods and workloads of one namespace, indexed by label and by owner. The zero value holds none.
type Namespace struct {
	// All has the pods first.
	All []*Workload

	byRef   map[Ref]*Workload
	byLabel map[label][]*Workload
	// pods are those that are not Historical, under their owner and the workload that it belongs to.
	pods map[Ref][]*Workload
}

type label struct{ key, value string }

// withRarestLabel narrows all to those that have the rarest of the labels which a selector asks for.
func withRarestLabel[T any](selector *metav1.LabelSelector, all []T, having func(label) []T) []T {
	for key, value := range selector.MatchLabels {
		if with := having(label{key, value}); len(with) < len(all) {
			all = with
		}
	}
	return all
}

// NewNamespace indexes some workloads, which may also be those of several namespaces.
func NewNamespace(all []*Workload) Namespace {
	n := Namespace{All: all, byRef: map[Ref]*Workload{}, byLabel: map[label][]*Workload{}, pods: map[Ref][]*Workload{}}
	for _, w := range all {
		n.byRef[w.Ref()] = w
		for _, pod := range w.Pods() {
			for key, value := range pod.Labels {
				if with := n.byLabel[label{key, value}]; len(with) == 0 || with[len(with)-1] != w {
					n.byLabel[label{key, value}] = append(with, w)
				}
			}
		}
	}
	for _, w := range all {
		if w.Kind == "Pod" && !w.Historical {
			for _, owner := range slices.Compact([]Ref{w.Owner, n.WorkloadOf(w).Ref()}) {
				n.pods[owner] = append(n.pods[owner], w)
			}
		}
	}
	return n
}

// WorkloadOf returns the workload that runs a pod, through any ReplicaSet or Job that it does so by. If none is there, it returns what it was given.
// A StatefulSet that a pod or an operator owns has pods of its own, so the chain ends there.
func (n Namespace) WorkloadOf(pod *Workload) *Workload {
	owner := n.byRef[pod.Owner]
	if pod.Kind != "Pod" || owner == nil {
		return pod
	}
	if above := n.byRef[owner.Owner]; above != nil && owner.Historical && above.Kind != "Pod" {
		return above
	}
	return owner
}

// Named returns a pod or a workload, or nil.
func (n Namespace) Named(ref Ref) *Workload { return n.byRef[ref] }

// Templates returns what says how pods are made: each workload that is not just a revision or a run of another, and each pod that has none.
func (n Namespace) Templates() []*Workload {
	return slices.DeleteFunc(slices.Clone(n.All), func(w *Workload) bool {
		switch w.Kind {
		case "Pod":
			return n.WorkloadOf(w) != w || w.Historical && Kind(w.Owner.Kind) != ""
		case "Job":
			return w.Owner.Kind == "CronJob"
		default:
			return w.Historical
		}
	})
}

// PodsOf returns the pods that a workload has now.
func (n Namespace) PodsOf(owner Ref) []*Workload { return slices.Clone(n.pods[owner]) }

// Selected returns all that a selector matches, Historical or not.
func (n Namespace) Selected(selector *metav1.LabelSelector) []*Workload {
	candidates := withRarestLabel(selector, n.All, func(l label) []*Workload { return n.byLabel[l] })
	return slices.DeleteFunc(slices.Clone(candidates), func(w *Workload) bool { return !w.SelectedBy(selector) })
}

// Current leaves out what may no longer run, and each template whose pods are there to speak for it.
func (n Namespace) Current() []*Workload {
	return slices.DeleteFunc(slices.Clone(n.All), n.isNotCurrent)
}

// Behind returns those of Current that a Service selects.
func (n Namespace) Behind(service *corev1.Service) []*Workload {
	if !HasSelector(service) {
		return nil
	}
	return slices.DeleteFunc(n.Selected(&metav1.LabelSelector{MatchLabels: service.Spec.Selector}), n.isNotCurrent)
}

func (n Namespace) isNotCurrent(w *Workload) bool {
	return w.Historical || w.Kind != "Pod" && len(n.pods[w.Ref()]) > 0
}
