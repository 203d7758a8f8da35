package hazard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

func blockedDNS(ctx context.Context, s *survey) {
	evaluators := s.evaluators(ctx)
	resolvers, err := s.Resolvers(ctx)
	if len(evaluators) == 0 || !s.have(err) {
		return
	}
	if len(resolvers) == 0 {
		resolvers = []inventory.Peer{{}}
	}
	var cut []cutOff
	for pod := range s.senders(ctx, evaluators[0]) {
		if !pod.ClusterDNS || !pod.usesNames() {
			continue
		}
		for _, resolver := range resolvers {
			if why, blockers := s.cutOffFrom(ctx, evaluators[0], pod, resolver); why != (cause{}) {
				cut = append(cut, cutOff{why, pod.Object(), blockers})
				break
			}
		}
	}
	s.reportCutOff(cut)
}

// cutOffFrom returns no cause if a pod may reach a resolver. One with no ends is a resolver that is not known.
func (s *survey) cutOffFrom(ctx context.Context, e evaluator, pod sender, resolver inventory.Peer) (cause, []result.Object) {
	var d netpol.Decision
	for _, end := range resolver.Ends {
		d = e.Decide(pod.Endpoint, end, resolver.Port, corev1.ProtocolUDP)
		isItself := end.Namespace == pod.Namespace && end.Name == pod.Name
		restsOnLabels := pod.sendsAny(onPorts(corev1.ProtocolUDP, resolver.Port)) &&
			(s.LacksLabels(ctx, pod.Endpoint, networkingv1.PolicyTypeEgress, end.Namespace) ||
				s.LacksLabels(ctx, end, networkingv1.PolicyTypeIngress, pod.Namespace))
		if isItself || restsOnLabels || !surelyDenied(d) {
			s.passOver(d.Unread)
			return cause{}, nil
		}
	}
	if d.Egress.Allowed {
		blockers := s.blockers(ctx, e, d.Ingress, resolver.Ends[len(resolver.Ends)-1], networkingv1.PolicyTypeIngress)
		closes := fmt.Sprintf("%s closes %d/UDP of %s to", firstAndCount(blockers), resolver.Port, resolver.Name)
		return cause{closes, "and so no name resolves there", unlessDenied(d.Ingress, "Admit every pod to the DNS pods.")}, blockers
	}
	if called := s.CalledAs(ctx, resolver, platform.DNSPort); len(resolver.Ends) > 0 && !resolver.OnOwnNode &&
		!surelyDenied(e.Decide(pod.Endpoint, called.Ends[len(called.Ends)-1], called.Port, corev1.ProtocolUDP)) {
		return cause{}, nil
	}
	why, found := s.whyNoDNS(ctx, pod, resolver)
	if !found {
		return cause{}, nil
	}
	blockers := s.blockers(ctx, e, d.Egress, pod.Endpoint, networkingv1.PolicyTypeEgress)
	why.before, why.fix = firstAndCount(blockers)+" "+why.before, unlessDenied(d.Egress, why.fix)
	return why, blockers
}

// usesNames is false of a pod that may send nothing, only to known addresses, or only to the API server, whose address it is given.
func (p sender) usesNames() bool {
	switch {
	case p.sendsAny(onPorts(corev1.ProtocolUDP, dnsNumbers...)):
		return true
	case p.sendsAny(onPorts(corev1.ProtocolTCP, onlyForAPIServer)) && p.sendsOnly(onPorts(corev1.ProtocolTCP, onlyForAPIServer, apihook.DefaultPort)):
		return false
	default:
		return p.sendsAnywhere() || p.sendsAny(netpol.Between(netpol.Pods(nil, nil), netpol.AllPorts()))
	}
}

// onlyForAPIServer is the default platform's port of it. Unlike 443, it is for nothing that has a name.
var onlyForAPIServer = platform.All()[0].APIServer[0].Ports[0].ContainerPort

// dnsNumbers are the ports of every platform's DNS pods.
var dnsNumbers = func() (numbers []int32) {
	for _, pods := range platform.DNSPods() {
		numbers = append(numbers, pods.Ports[0].ContainerPort)
	}
	return numbers
}()

func toNamespace(name string) netpol.Traffic {
	return netpol.Between(netpol.Pods(asSelector(map[string]string{corev1.LabelMetadataName: name}), nil), netpol.AllPorts())
}

func dnsFix(known inventory.Peer) string {
	if known.OnOwnNode {
		return fmt.Sprintf("Allow egress on %d over UDP and TCP in a rule with no peers: "+
			"no selector matches the node, and only on some plugins an ipBlock does.",
			known.Port)
	}
	if len(known.Ends) > 0 {
		return fmt.Sprintf("Allow egress to %s on %d, over UDP and TCP.", known.Name, known.Port)
	}
	var each []string
	for _, pods := range slices.Backward(platform.DNSPods()) {
		each = append(each, fmt.Sprintf("%d in %s", pods.Ports[0].ContainerPort, pods.Namespace))
	}
	return "Allow egress to the cluster's DNS pods over UDP and TCP: port " + strings.Join(each, ", or ") + "."
}

// whyNoDNS takes any rule that may be for DNS to work, unless the resolver is known, or the rule is one of the usual slips.
func (s *survey) whyNoDNS(ctx context.Context, pod sender, known inventory.Peer) (why cause, found bool) {
	const cannot = "cannot resolve names"
	fix, port53 := dnsFix(known), onPorts(corev1.ProtocolUDP, platform.DNSPort)
	dns := sender{out: pod.out.Intersect(onPorts(corev1.ProtocolUDP, dnsNumbers...))}
	// A rule that opens the next port too is for every port, and not for DNS.
	forDNS := func(protocol corev1.Protocol) bool {
		return pod.sendsAny(onPorts(protocol, dnsNumbers...)) && !pod.sendsAny(onPorts(protocol, platform.DNSPort+1))
	}
	ordinary := netpol.Between(netpol.Pods(nil, nil), netpol.AllPorts())
	for _, pods := range platform.DNSPods() {
		ordinary = ordinary.Minus(toNamespace(pods.Namespace))
	}
	stray, wasted := s.strayDNSPeers(ctx, pod)
	switch family := otherFamily(dns.out, known.Ends); {
	case len(stray) > 0 && dns.sendsAny(wasted) && dns.sendsOnly(wasted.Union(ordinary)):
		return cause{fmt.Sprintf("asks the DNS pods for its own %s, which they lack, so", stray), cannot, fixStray(stray)}, true
	case family != "":
		return cause{"opens no way from", fmt.Sprintf("to %s, with %s", known.Name, family), fix}, true
	case dns.out.Empty() && forDNS(corev1.ProtocolTCP):
		return cause{"opens port 53 only over TCP, which is the default protocol, so", cannot, fix}, true
	case dns.out.Empty(), !forDNS(corev1.ProtocolUDP) && dns.sendsOnly(ordinary):
		return cause{"isolates", "for egress and allows it some traffic, but no policy allows it DNS", fix}, true
	case len(known.Ends) > 0 && known.Port != platform.DNSPort && dns.sendsOnly(port53):
		return cause{fmt.Sprintf("opens only port 53, but %s listen on %d, so", known.Name, known.Port), cannot, fix}, true
	case len(known.Ends) > 0:
		// A rule for a resolver outside the cluster is of no use to a pod that asks the cluster's.
		return cause{fmt.Sprintf("opens no way to %s on %d/UDP, so", known.Name, known.Port), cannot, fix}, true
	}
	for _, pods := range platform.DNSPods() {
		if port := pods.Ports[0].ContainerPort; port != platform.DNSPort && dns.sendsOnly(toNamespace(pods.Namespace).Intersect(port53)) {
			return cause{fmt.Sprintf("opens only port 53, but %s listen on %d, so", pods.Name, port), cannot, fix}, true
		}
	}
	neighbours, _ := s.Workloads(ctx, pod.Namespace)
	servesUDP := func(w *workload.Workload) bool {
		return slices.ContainsFunc(w.Ports, func(p corev1.ContainerPort) bool { return p.Protocol == corev1.ProtocolUDP })
	}
	if dns.sendsOnly(toNamespace(pod.Namespace).Intersect(ordinary)) && !slices.ContainsFunc(neighbours.All, servesUDP) {
		return cause{"allows DNS only within its own namespace, as a peer with no namespaceSelector does, so", cannot, fix}, true
	}
	return why, false
}

// strayDNSPeers returns the stray labels of a pod's peers for the DNS pods, and the traffic to those peers.
func (s *survey) strayDNSPeers(ctx context.Context, pod sender) (stray labels.Set, wasted netpol.Traffic) {
	for _, policy := range s.Isolating(ctx, pod.Endpoint, networkingv1.PolicyTypeEgress) {
		for _, rule := range netpol.Rules(&policy.Spec) {
			for i, peer := range rule.Peers {
				found := s.strayLabels(ctx, policy, rule, i)
				mayHold := func(dns platform.Peer) bool {
					return netpol.SelectsNamespace(peer.NamespaceSelector, dns.Namespace, nil) || netpol.NeedsNamespaceLabels(peer.NamespaceSelector)
				}
				if len(found) > 0 && rule.Direction == networkingv1.PolicyTypeEgress && slices.ContainsFunc(platform.DNSPods(), mayHold) {
					stray, wasted = found, wasted.Union(netpol.Between(netpol.Pods(peer.NamespaceSelector, peer.PodSelector), netpol.AllPorts()))
				}
			}
		}
	}
	return stray, wasted
}
