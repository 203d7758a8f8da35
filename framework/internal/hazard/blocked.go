package hazard

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// evaluator is the policies as one plugin reads them.
type evaluator struct {
	netpol.Policies
	// where is empty for the first.
	where string
}

// evaluators returns none if no policy of any kind was collected.
func (s *survey) evaluators(ctx context.Context) []evaluator {
	others, err := s.OtherPolicies(ctx)
	if !s.have(err) {
		return nil
	}
	if _, err := s.NetworkPolicies(ctx); !s.have(err) && len(others) == 0 {
		return nil
	}
	// What a plugin alone blocks is tried second, so that the finding can say so.
	own := s.Plugin(ctx)
	first, second := own, netpol.Plugin{}
	switch {
	case own.ID == netpol.Cilium.ID && own.BlocksOnlyOutside:
		first, second = netpol.AsDocumented.At(own.Site), own
	case s.MayRunCilium(ctx):
		second = netpol.Cilium.At(own.Site)
	}
	policies, err := s.Policies(ctx, first)
	all := []evaluator{{Policies: policies}}
	if err == nil && second.ID != "" {
		policies, err = s.Policies(ctx, second)
		all = append(all, evaluator{policies, " on Cilium, which matches no ipBlock to a node or a pod"})
	}
	if !s.have(err) {
		return nil
	}
	return all
}

// surelyDenied is false of an answer that rests on an assumption, or on a policy that was not read.
func surelyDenied(d netpol.Decision) bool {
	return !d.Allowed && len(d.Unread)+len(d.Notes) == 0
}

// blockers returns the policies that make one end deny a connection.
func (s *survey) blockers(ctx context.Context, e evaluator, end netpol.End, pod netpol.Endpoint, direction networkingv1.PolicyType) []result.Object {
	if end.Rule != nil {
		return []result.Object{end.Rule.Policy}
	}
	var objects []result.Object
	for _, policy := range s.Isolating(ctx, pod, direction) {
		objects = append(objects, policyObject(policy))
	}
	openings, _ := e.Openings(pod)
	for _, opening := range openings {
		if opening.Direction == direction && opening.Rule != nil && !slices.Contains(objects, opening.Rule.Policy) {
			objects = append(objects, opening.Rule.Policy)
		}
	}
	return objects
}

// unlessDenied replaces a fix that adds a rule, which is of no help where one denies the connection outright.
func unlessDenied(end netpol.End, fix string) string {
	if end.Rule == nil || end.Allowed {
		return fix
	}
	return fmt.Sprintf("Take this connection out of %s %s, which denies it.", end.Rule.Policy.Kind, end.Rule)
}

// otherFamily is empty unless the blocks that some traffic is open to are all of another IP family than a peer's addresses.
func otherFamily(open netpol.Traffic, ends []netpol.Endpoint) string {
	only := open.Intersect(netpol.Between(netpol.Outside(), netpol.AllPorts())).OnlyFamily()
	mayHaveIt := func(end netpol.Endpoint) bool {
		return end.Stack() == "" || slices.Contains(end.Stack().Families(), only)
	}
	if only == "" || len(ends) == 0 || slices.ContainsFunc(ends, mayHaveIt) {
		return ""
	}
	whole := map[corev1.IPFamily]string{corev1.IPv4Protocol: "0.0.0.0/0", corev1.IPv6Protocol: "::/0"}[ends[0].Family()]
	address := fmt.Sprintf("an %s address", ends[0].Family())
	if ends[0].IP.IsValid() {
		address = fmt.Sprintf("the %s address %s", ends[0].Family(), ends[0].IP)
	}
	return fmt.Sprintf("%s, and the rules have only %s blocks and no %s", address, only, whole)
}

// firstAndCount names the first, so that it can be the subject of a sentence.
func firstAndCount(objects []result.Object) string {
	switch objects = slices.Compact(slices.Clone(objects)); len(objects) {
	case 0:
		return "a policy"
	case 1:
		return title(objects[0])
	default:
		return fmt.Sprintf("%s (with %d more)", title(objects[0]), len(objects)-1)
	}
}

func blockedCalls(ctx context.Context, s *survey, one *server) {
	if !s.have(one.gap) || one.exposed == nil {
		return
	}
	evaluators := s.evaluators(ctx)
	caller, isAgent, err := s.Caller(ctx)
	if len(evaluators) == 0 || !s.have(err) {
		return
	}
	s.checked = true
	for _, w := range oneOfEach(one.backends) {
		port, found := workload.TargetPort(*one.exposed, w.Endpoint)
		if !found || s.admitsHostNetworkByLabel(ctx, w, port.Number, caller) {
			continue
		}
		for _, e := range evaluators {
			if s.reportBlockedCall(ctx, e, call{one, w, port.Number, caller, isAgent}) {
				break
			}
		}
	}
}

// call is the API server's to one of a server's pods.
type call struct {
	*server
	to   *workload.Workload
	port int32
	from inventory.Peer
	// byAgent is set if it comes from another than the API server itself.
	byAgent bool
}

func (s *survey) reportBlockedCall(ctx context.Context, e evaluator, c call) (blocked bool) {
	w, port := c.to, c.port
	var d netpol.Decision
	for _, from := range c.from.Ends {
		d = e.Decide(from, w.Endpoint, port, corev1.ProtocolTCP)
		if from.Namespace != "" && !from.HostNetwork && !s.hasBlockForPods(ctx, w.Endpoint) {
			// All that is unknown of a pod is its address.
			d.Notes = nil
		}
		if !surelyDenied(d) || d.Ingress.Allowed || !from.HostNetwork && s.LacksLabels(ctx, w.Endpoint, networkingv1.PolicyTypeIngress, from.Namespace) {
			s.passOver(d.Unread)
			return false
		}
	}
	blockers := s.blockers(ctx, e, d.Ingress, w.Endpoint, networkingv1.PolicyTypeIngress)
	why := "isolates and no rule opens to the API server"
	openings, _ := e.Openings(w.Endpoint)
	toPods := netpol.Between(netpol.Pods(nil, nil), netpol.PortRange(corev1.ProtocolTCP, port, port))
	fix := fmt.Sprintf("Open %d/TCP in a rule with no from, or to the control plane's nodes by your plugin's means.", port)
	if !c.from.Ends[0].Node {
		fix = fmt.Sprintf("Open %d/TCP in a rule with no from, or to %s.", port, c.from.Name)
	}
	family := otherFamily(e.Open(w.Endpoint, networkingv1.PolicyTypeIngress).Intersect(onPorts(corev1.ProtocolTCP, port)), c.from.Ends)
	switch {
	case c.byAgent:
		why = "does not open to " + c.from.Name + ", from which the API server's calls come"
	case d.Ingress.Rule != nil:
		why = "closes to the API server"
	case family != "":
		why = "closes to the API server: that has " + family
	case e.where == "" && slices.ContainsFunc(openings, func(o netpol.Opening) bool {
		return o.Direction == networkingv1.PolicyTypeIngress && !o.Traffic.Intersect(toPods).Empty()
	}):
		if why = "opens only to pods, which leaves out an API server on the host network"; !c.from.Ends[0].Node {
			why = "opens only to pods, which leaves out an API server outside the cluster"
		}
	}
	s.report(fmt.Sprintf("%s is served by %s on %d/TCP, which %s %s%s.", c.calledBy(), w.Title(), port, firstAndCount(blockers), why, e.where),
		unlessDenied(d.Ingress, fix), append(blockers, w.Object(), c.serviceObject(), c.callers[0].Object())...)
	return true
}

// hasBlockForPods reports whether a pod admits a block that may be meant for other pods: a wide one, where pods can be.
func (s *survey) hasBlockForPods(ctx context.Context, pod netpol.Endpoint) bool {
	const fewestHostBits = 8
	wherePodsAre := slices.Concat(netpol.PrivateBlocks(), s.Plugin(ctx).Site.PodBlocks)
	isForPods := func(peer networkingv1.NetworkPolicyPeer) bool {
		if peer.IPBlock == nil {
			return false
		}
		block, err := netip.ParsePrefix(peer.IPBlock.CIDR)
		return err == nil && block.Addr().BitLen()-block.Bits() >= fewestHostBits && slices.ContainsFunc(wherePodsAre, block.Overlaps)
	}
	return slices.ContainsFunc(s.Isolating(ctx, pod, networkingv1.PolicyTypeIngress), func(policy *networkingv1.NetworkPolicy) bool {
		return slices.ContainsFunc(policy.Spec.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
			return slices.ContainsFunc(rule.From, isForPods)
		})
	})
}

// admitsHostNetworkByLabel recognises a policy that was written for OpenShift, in an input that does not show where it runs.
func (s *survey) admitsHostNetworkByLabel(ctx context.Context, w *workload.Workload, port int32, caller inventory.Peer) bool {
	isolating := s.Isolating(ctx, w.Endpoint, networkingv1.PolicyTypeIngress)
	usesLabel := func(policy *networkingv1.NetworkPolicy) bool {
		return strings.Contains(policy.Spec.String(), "host-network")
	}
	on := s.Network(ctx).Platform.ID
	if s.Plugin(ctx).ID != netpol.AsDocumented.ID || on != "" && on != platform.OpenShift || !slices.ContainsFunc(isolating, usesLabel) {
		return false
	}
	policies, err := s.Policies(ctx, netpol.OVNKubernetes.At(s.Plugin(ctx).Site))
	return s.have(err) && policies.Decide(caller.Ends[0], w.Endpoint, port, corev1.ProtocolTCP).Allowed
}
