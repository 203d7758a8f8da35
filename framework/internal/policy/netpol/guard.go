package netpol

import (
	"cmp"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// guard is what bears on one pod in one direction.
type guard struct {
	subject   Endpoint
	direction networkingv1.PolicyType
	// entries are in the order in which they apply. Those that isolation hides are left out.
	entries   []*entry
	isolating []result.Object
	unread    []Unread
	// byPeer indexes the entries.
	byPeer func() Index
}

// recentGuards is how many are kept, so that asking about one pod and many peers reads the pod's policies once.
const recentGuards = 64

type guardKey struct {
	namespace, name string
	address         netip.Addr
	family          corev1.IPFamily
	direction       networkingv1.PolicyType
}

// guard takes the pod to be in the cluster.
func (p Policies) guard(pod Endpoint, direction networkingv1.PolicyType) guard {
	if len(p.all) == 0 {
		return p.newGuard(pod, direction)
	}
	key := guardKey{pod.Namespace, pod.Name, pod.IP, pod.Family(), direction}
	if kept, found := p.guards.Get(key); found && reflect.DeepEqual(kept.(guard).subject, pod) {
		return kept.(guard)
	}
	// The caller may change its endpoint afterwards.
	pod.Labels, pod.NamespaceLabels = maps.Clone(pod.Labels), maps.Clone(pod.NamespaceLabels)
	pod.Ports, pod.SidecarPorts = slices.Clone(pod.Ports), slices.Clone(pod.SidecarPorts)
	g := p.newGuard(pod, direction)
	p.guards.Add(key, g)
	return g
}

func (p Policies) newGuard(pod Endpoint, direction networkingv1.PolicyType) guard {
	g := guard{subject: pod, direction: direction}
	for _, place := range p.bySubject.MayHold(pod) {
		if m := p.all[place]; m.subject.Contains(pod) && (m.tier != baselineTier || len(g.isolating) == 0) {
			g.add(m)
		}
	}
	slices.SortStableFunc(g.entries, func(a, b *entry) int {
		if a.policy.tier == namespaceTier && b.policy.tier == namespaceTier {
			return cmp.Compare(b.action, a.action)
		}
		return cmp.Compare(a.policy.tier, b.policy.tier)
	})
	g.isolating = prose.Distinct(g.isolating)
	g.byPeer = sync.OnceValue(func() Index {
		concerned := make([]Peers, len(g.entries))
		for i, e := range g.entries {
			concerned[i] = e.concerns()
		}
		return NewIndex(concerned)
	})
	return g
}

func (g *guard) add(m *model) {
	if slices.Contains(m.isolates, g.direction) {
		g.isolating = append(g.isolating, m.object)
	}
	for i := range m.entries {
		if e := &m.entries[i]; e.direction == g.direction && e.appliesOn(g.subject) {
			g.entries = append(g.entries, e)
		}
	}
	for _, gap := range m.gaps {
		if gap.direction == "" || gap.direction == g.direction {
			g.unread = append(g.unread, Unread{m.object, gap.cause})
		}
	}
}

// facing keeps the entries that may bear on one peer, which it takes to be in the cluster too.
func (g guard) facing(peer Endpoint) side {
	s := side{guard: g, peer: peer}
	s.entries = nil
	for _, place := range g.byPeer().MayHold(peer) {
		s.entries = append(s.entries, g.entries[place].resolved(g.subject, peer))
	}
	return s
}

// concerns is all that an entry matches, or might if more were known of it.
func (r reach) concerns() Peers {
	if len(r.podsAt) > 0 || r.hostedAPIServer || r.ownNode != nil {
		return Anyone()
	}
	return r.peers.Union(r.hostPods)
}
