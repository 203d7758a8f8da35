package netpol

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pool is a rule's ports where the plugin looks their names up among many pods, and not in the destination alone.
type pool struct {
	among Peers
	// shared gives every destination each number that was found. Otherwise finding none opens every port.
	shared bool
	plugin string

	found portNumbers
	// known is set once there is a pod to tell by, or it is certain that there is none.
	known bool
}

func (p pool) seeing(ports Ports, pods ...Endpoint) pool {
	for _, pod := range pods {
		if p.among.Contains(pod) {
			p.found, p.known = p.found.union(ports.On(pod).numbers), true
		}
	}
	return p
}

// resolved returns the entry as it is with some more pods in the cluster.
func (e *entry) resolved(pods ...Endpoint) *entry {
	if e.pool == nil {
		return e
	}
	with := *e
	switch pool := e.pool.seeing(e.ports, pods...); {
	case pool.shared:
		with.ports = Ports{numbers: e.ports.numbers.union(pool.found)}
	case pool.known && len(pool.found) == 0:
		with.note = fmt.Sprintf("%s finds no pod with the port %s, and so opens every port", pool.plugin, e.ports)
		with.ports = AllPorts()
	}
	return &with
}

// withNames gives an entry the plugin's way with the names among its ports. selected is the pods of all the rule's selectors.
func (p Plugin) withNames(e entry, m *model, rule Rule, selected Peers) entry {
	if len(e.ports.names) == 0 {
		return e
	}
	e.ports.skipsSidecars = p.IgnoresSidecarPorts
	pooled := pool{among: m.subject, plugin: p.Name, known: p.Site.AllPods}
	switch {
	case e.direction == egress && len(rule.Peers) == 0 && p.NamesToAnyoneAreLocal:
		pooled.among, pooled.shared = scope(m.object), true
	case e.direction == egress && e.selectsNobody && p.EgressNamesNeedSelector:
		e.ports = Ports{numbers: e.ports.numbers}
		return e
	case e.direction == ingress && p.SharesIngressNames:
		pooled.shared = true
	case !p.UnfoundNamesOpenAll || e.selectsNobody || len(e.ports.numbers) > 0:
		return e
	case e.direction == egress:
		pooled.among = selected
	}
	e.pool = new(pooled.seeing(e.ports, p.Site.podsNear(pooled.among)...))
	return e
}

// poolsNames reports whether what the policies mean turns on which pods there are.
func (p Policies) poolsNames() bool {
	return slices.ContainsFunc(p.all, func(m *model) bool {
		return slices.ContainsFunc(m.entries, func(e entry) bool { return e.pool != nil })
	})
}

// withRunningPods adds the pods that have an address now. Where not all may be listed, it adds those of some namespaces.
func (s Site) withRunningPods(ctx context.Context, reader client.Reader, otherwise []string) Site {
	var all corev1.PodList
	var namespaces corev1.NamespaceList
	labelsErr, podsErr := reader.List(ctx, &namespaces), reader.List(ctx, &all)
	for i := 0; podsErr != nil && i < len(otherwise); i++ {
		var some corev1.PodList
		_ = reader.List(ctx, &some, client.InNamespace(otherwise[i]))
		all.Items = append(all.Items, some.Items...)
	}
	_, isCluster := reader.(discoverer)
	s.Pods, s.AllPods = slices.Clone(s.Pods), isCluster && labelsErr == nil && podsErr == nil
	labels := map[string]map[string]string{}
	for _, namespace := range namespaces.Items {
		labels[namespace.Name] = namespace.Labels
	}
	for i := range all.Items {
		pod := &all.Items[i]
		if pod.Status.PodIP != "" && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			s.Pods = append(s.Pods, PodEndpoint(pod, labels[pod.Namespace]))
		}
	}
	return s
}
