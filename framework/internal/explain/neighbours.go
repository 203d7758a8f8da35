package explain

import (
	"context"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// neighbours lists the workloads of the input that both ends' policies let an end talk with, and then all that its own open.
func (x *explainer) neighbours(ctx context.Context, e *end, only port) (Answer, error) {
	answer := Answer{Subject: e.String(), Reaches: []Neighbour{}, ReachedBy: []Neighbour{}}
	if e.service != nil {
		x.note("Service %s stands for its pods, and the ports are theirs", e)
	}
	own := distinct(e.members)
	if len(own) > 1 {
		x.note("the pods of %s differ in their labels, and each line holds for one of them at least", e)
	}
	var uncollected []string
	policies, _ := x.NetworkPolicies(ctx)
	for _, namespace := range x.Namespaces {
		all, err := x.Workloads(ctx, namespace)
		if err := kube.IgnoreNotCollected(err); err != nil {
			return answer, err
		}
		if len(all.All) > 0 && len(policies[namespace]) == 0 && namespace != e.Namespace {
			uncollected = append(uncollected, namespace)
		}
		for _, other := range byOwner(all) {
			for _, self := range own {
				x.addWorkload(ctx, &answer, self.Endpoint, other, only)
			}
		}
	}
	if len(uncollected) > 0 {
		x.note("assuming that there is no NetworkPolicy in %s: the input holds none", prose.Few(uncollected, mostNames))
	}
	for _, self := range own {
		x.addOpenings(&answer, self.Endpoint, only)
		x.noteOtherOpenings(self.Endpoint, only)
	}
	return answer, nil
}

// distinct keeps one of the members that have the same labels.
func distinct(members []member) (kept []member) {
	for _, m := range members {
		if !slices.ContainsFunc(kept, func(other member) bool { return labels.Equals(other.Labels, m.Labels) }) {
			kept = append(kept, m)
		}
	}
	return kept
}

// byOwner gives one end for each workload, with its pods as members, and one for each pod whose workload is not there.
func byOwner(all workload.Namespace) (ends []*end) {
	found := map[*workload.Workload]*end{}
	for _, w := range all.Current() {
		owner := all.WorkloadOf(w)
		if found[owner] == nil {
			found[owner] = &end{Object: owner.Object()}
			ends = append(ends, found[owner])
		}
		for _, pod := range w.Pods() {
			found[owner].members = append(found[owner].members, member{Endpoint: pod, of: w})
		}
	}
	return ends
}

func (x *explainer) addWorkload(ctx context.Context, answer *Answer, self netpol.Endpoint, other *end, only port) {
	add := func(list *[]Neighbour, from, to netpol.Endpoint) {
		if ports := x.open(from, to, only); ports != "" {
			addOnce(list, Neighbour{Workload: &other.Object, Peers: other.Kind + " " + other.String(), Ports: ports})
		}
		x.noteEnd(ctx, from, networkingv1.PolicyTypeEgress, to)
		x.noteEnd(ctx, to, networkingv1.PolicyTypeIngress, from)
	}
	for _, peer := range other.members {
		if peer.String() == self.String() {
			if peer.of.Kind == "Pod" {
				continue
			}
			peer.Name += " (another pod)"
		}
		add(&answer.Reaches, self, peer.Endpoint)
		add(&answer.ReachedBy, peer.Endpoint, self)
	}
}

func (x *explainer) addOpenings(answer *Answer, self netpol.Endpoint, only port) {
	openings, unread := x.policies.Openings(self)
	x.noteUnread(unread)
	for _, opening := range openings {
		list := &answer.Reaches
		if opening.Direction == networkingv1.PolicyTypeIngress {
			list = &answer.ReachedBy
		}
		for _, part := range only.of(opening, self).Parts() {
			addOnce(list, Neighbour{Peers: part.Peers, Ports: part.Ports, Rule: x.located(opening.Rule)})
			x.note("the lines that name no workload are what its own policies open; a peer's policies may still deny that")
		}
	}
}

// of returns the part of one of a pod's openings that is on the port.
func (p port) of(opening netpol.Opening, pod netpol.Endpoint) netpol.Traffic {
	ports := netpol.AllPorts()
	if p.name != "" {
		ports = netpol.NamedPort(p.name, p.protocol)
	} else if !p.every() {
		ports = netpol.PortRange(workload.OrTCP(p.protocol), p.number, p.number)
	}
	if opening.Direction == networkingv1.PolicyTypeIngress {
		ports = ports.On(pod)
	}
	return opening.Traffic.Intersect(netpol.Between(netpol.Anyone(), ports))
}

// noteOtherOpenings says what a pod's own policies would open or close under a plugin that enforces them all.
func (x *explainer) noteOtherOpenings(self netpol.Endpoint, only port) {
	_, unknown := x.policies.Openings(self)
	said := map[string]bool{}
	for _, other := range x.policies.Elsewhere() {
		if _, unread := other.Openings(self); len(unread) > len(unknown) {
			continue
		}
		x.noteDifference(other.Plugin(), "can also", other.Beyond(x.policies, self), self, only, said)
		x.noteDifference(other.Plugin(), "cannot", x.policies.Beyond(other, self), self, only, said)
	}
}

func (x *explainer) noteDifference(plugin netpol.Plugin, can string, openings []netpol.Opening, self netpol.Endpoint, only port, said map[string]bool) {
	verbs := map[networkingv1.PolicyType]string{networkingv1.PolicyTypeEgress: "reach", networkingv1.PolicyTypeIngress: "be reached by"}
	for _, opening := range openings {
		if traffic := only.of(opening, self); !traffic.Empty() {
			peers, ports := traffic.Describe()
			if text := fmt.Sprintf("it %s %s %s on %s", can, verbs[opening.Direction], peers, ports); !plugin.Variant || !said[text] {
				said[text] = true
				x.note("plugins differ: on %s %s", plugin.Name, text)
			}
		}
	}
}

// addOnce looks only at the last lines, since those of one workload are together.
func addOnce(list *[]Neighbour, n Neighbour) {
	const recent = 50
	if !slices.ContainsFunc((*list)[max(len(*list)-recent, 0):], func(other Neighbour) bool { return other.Peers == n.Peers && other.Ports == n.Ports }) {
		*list = append(*list, n)
	}
}
