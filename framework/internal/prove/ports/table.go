// Package ports judges what a subject's listeners were seen to speak. It is pure: package probe asks them.
package ports

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Scan is a subject's listeners at one moment.
type Scan struct {
	// Pods are all that were asked, and Parties has the names of each party's among them, as NAMESPACE/NAME.
	Pods      []corev1.Pod
	Parties   map[string][]string
	Listeners []result.Listener
	// Notes say what was left out as not the subject's own.
	Notes []string
	// Unasked is why there may be more listeners.
	Unasked error
}

// NameOf is a pod's name as a listener has it.
func NameOf(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

func workloadOf(pod *corev1.Pod) result.Object {
	owner := workload.OwnerOf(pod)
	return result.Object{Kind: cmp.Or(owner.Kind, "Pod"), Namespace: pod.Namespace, Name: cmp.Or(owner.Key.Name, pod.Name)}
}

func (s Scan) podOf(listener result.Listener) *corev1.Pod {
	return &s.Pods[slices.IndexFunc(s.Pods, func(pod corev1.Pod) bool { return NameOf(&pod) == listener.Pod })]
}

// replicasOf returns the pods of a workload.
func (s Scan) replicasOf(owner result.Object) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(s.Pods), func(pod corev1.Pod) bool { return workloadOf(&pod) != owner })
}

// Unready says which pods are not ready, and lack a port that they may yet open.
func (s Scan) Unready() (gaps []result.Gap) {
	for _, pod := range s.Pods {
		var open []int32
		for _, listener := range s.Listeners {
			if listener.Pod == NameOf(&pod) {
				open = append(open, listener.Number)
			}
		}
		lacks := func(port corev1.ContainerPort) bool {
			return workload.OrTCP(port.Protocol) == corev1.ProtocolTCP && !slices.Contains(open, port.ContainerPort)
		}
		down := func(status corev1.ContainerStatus) bool { return status.State.Waiting != nil }
		mayOpen := len(open) == 0 || slices.ContainsFunc(pod.Status.ContainerStatuses, down) ||
			slices.ContainsFunc(netpol.PodEndpoint(&pod, nil).Ports, lacks)
		if mayOpen && !workload.IsReady(&pod) && !workload.RunsToCompletion(&pod) {
			message := "the pod " + NameOf(&pod) + " is not ready, and may not have opened all its ports"
			gaps = append(gaps, result.Gap{Message: message, Objects: []result.Object{workloadOf(&pod)}})
		}
	}
	return gaps
}

// Table has a row for each port of each workload, and more where its pods disagree.
func (s Scan) Table() []result.Port { return s.tableOf(s.Listeners) }

func (s Scan) tableOf(listeners []result.Listener) (rows []result.Port) {
	for _, listener := range listeners {
		pod := s.podOf(listener)
		next := result.Port{
			Workload: workloadOf(pod), Number: listener.Number, Name: listener.PortName,
			Loopback: listener.Loopback, Health: isHealth(listener), Port: listener.Port,
		}
		at := slices.IndexFunc(rows, func(row result.Port) bool { return reflect.DeepEqual(shared(row), shared(next)) })
		if at < 0 {
			next.Chains = nil
			at, rows = len(rows), append(rows, next)
		}
		row := &rows[at]
		row.Pods = prose.Distinct(append(row.Pods, pod.Name))
		for _, chain := range listener.Chains {
			if !slices.ContainsFunc(row.Chains, func(earlier []scanned.Certificate) bool { return reflect.DeepEqual(earlier, chain) }) {
				row.Chains = append(row.Chains, chain)
			}
		}
	}
	for i, row := range rows {
		rows[i].Differs = len(row.Pods) < len(s.replicasOf(row.Workload))
	}
	slices.SortStableFunc(rows, func(a, b result.Port) int {
		return cmp.Or(cmp.Compare(Title(a.Workload), Title(b.Workload)), cmp.Compare(a.Number, b.Number))
	})
	return rows
}

// shared is what replicas must have in common to be one row. Each may have made its own certificate.
func shared(row result.Port) any {
	var kinds []string
	for _, chain := range row.Chains {
		for _, certificate := range chain {
			kinds = append(kinds, fmt.Sprint(certificate.Key, certificate.KeyBits, certificate.Signature))
		}
	}
	slices.Sort(kinds)
	row.Pods, row.Chains = nil, nil
	return []any{row, slices.Compact(kinds)}
}

// isHealth does not go by the kubelet's probe alone, which may be of the port that serves everything.
func isHealth(listener result.Listener) bool {
	return listener.Speaks == scanned.Plaintext && strings.HasPrefix(listener.Protocol, "HTTP") &&
		(listener.Probed || strings.Contains(listener.PortName, "health")) &&
		len(Served(listener.Port)) == 0 && !listener.BehindService
}

// Served returns the metrics and profiles that a port gave to a client with no credentials.
func Served(port scanned.Port) []scanned.Page {
	return slices.DeleteFunc(slices.Clone(port.Pages), func(page scanned.Page) bool { return !page.Served || page.Kind == scanned.Health })
}

// Title reads like "Deployment shop/web".
func Title(owner result.Object) string { return owner.Kind + " " + owner.Namespace + "/" + owner.Name }

// Identity is the same for a port in every run.
func Identity(row result.Port) string {
	return fmt.Sprintf("%s %d", prose.WithoutPodNames(Title(row.Workload)), row.Number)
}

// about words one fault of a row. Its kind tells it from the row's others.
func about(row result.Port, kind, fault, fix string) result.Failure {
	place := "port " + row.Label() + " of the " + Title(row.Workload)
	if row.Differs {
		place += ", in " + prose.Few(row.Pods, 3) + ","
	}
	return result.Failure{Message: place + " " + fault, Fix: fix, Key: Identity(row) + " " + kind, Objects: []result.Object{row.Workload}}
}

// unclear returns a gap if what a row lacks proves nothing.
func unclear(row result.Port, pagesCount bool) []result.Gap {
	why := row.Unclear
	if pagesCount {
		why = cmp.Or(why, row.PagesUnclear)
	}
	if why == "" && row.Speaks != scanned.Unknown {
		return nil
	}
	return []result.Gap{about(row, "unclear", "gave no clear answer"+prose.Prefixed(": ", why), "")}
}

func names[T fmt.Stringer](values []T) string {
	var all []string
	for _, value := range values {
		all = append(all, value.String())
	}
	return prose.List(all, "and")
}
