package hazard

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// mostPairs bounds the connections that are tried for one peer of a rule.
const mostPairs = 100

// oneSidedRules finds a peer that shows which connection is meant, where the policies of the other end allow none of it.
func oneSidedRules(ctx context.Context, s *survey) {
	evaluators := s.evaluators(ctx)
	if len(evaluators) == 0 {
		return
	}
	eachPolicy(func(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
		subjects, err := s.subjects(ctx, policy)
		s.checked = s.have(err) || s.checked
		for _, rule := range netpol.Rules(&policy.Spec) {
			s.oneSidedPeers(ctx, evaluators[0], policy, rule, subjects)
			s.oneSidedPorts(ctx, evaluators[0], policy, rule, subjects)
		}
	})(ctx, s)
	s.closedExternalServices(ctx, evaluators[0])
}

func (s *survey) oneSidedPeers(ctx context.Context, e evaluator, policy *networkingv1.NetworkPolicy, rule netpol.Rule, subjects []*workload.Workload) {
	// The rule may be of use to other pods than those that the input shows.
	hasUnseen := func(namespace string, selector *metav1.LabelSelector) bool {
		return s.mayBeUnread(namespace, selector) || !requiresALabel(selector) && s.mayBeMade(ctx, namespace, selector)
	}
	for i, peer := range rule.Peers {
		if !isAimed(rule, peer) {
			continue
		}
		others, _ := s.peers(ctx, policy, peer)
		senders, receivers := subjects, others
		if rule.Direction == networkingv1.PolicyTypeIngress {
			senders, receivers = others, subjects
		}
		stopped := s.stoppedAtOtherEnd(ctx, e, rule, senders, receivers)
		if stopped != nil &&
			!hasUnseen(policy.Namespace, &policy.Spec.PodSelector) &&
			!hasUnseen(others[0].Namespace, cmp.Or(peer.PodSelector, &metav1.LabelSelector{})) {
			s.reportOneSided(ctx, e, opener{policy, rule, fmt.Sprintf("%s peer %d", rule, i), peerField(rule, i)}, stopped)
		}
	}
}

// isAimed is true of a peer that picks pods by a label, and of egress to some ports of its own namespace or of one that it names.
func isAimed(rule netpol.Rule, peer networkingv1.NetworkPolicyPeer) bool {
	_, isNamed := netpol.NamedNamespaces(peer.NamespaceSelector)
	isOwn := peer.NamespaceSelector == nil && peer.PodSelector != nil
	return requiresALabel(peer.PodSelector) || (isNamed || isOwn) && rule.Direction == networkingv1.PolicyTypeEgress && len(rule.Ports) > 0
}

// oneSidedPorts is for egress to any peer. It takes a port for a neighbour's only if it is an unusual one, behind a Service, and closed to all.
func (s *survey) oneSidedPorts(ctx context.Context, e evaluator, policy *networkingv1.NetworkPolicy, rule netpol.Rule, subjects []*workload.Workload) {
	rule.Ports = slices.DeleteFunc(slices.Clone(rule.Ports), func(open networkingv1.NetworkPolicyPort) bool {
		const firstUnreserved, otherHTTP = 1024, 8080
		number := ptr.Deref(open.Port, intstr.IntOrString{}).IntVal
		return open.EndPort != nil || number < firstUnreserved || number == otherHTTP || slices.Contains(apiServerPorts, number)
	})
	if rule.Direction != networkingv1.PolicyTypeEgress || len(rule.Peers) > 0 || len(rule.Ports) == 0 {
		return
	}
	all, _ := s.Workloads(ctx, policy.Namespace)
	a := s.stoppedAtOtherEnd(ctx, e, rule, subjects, all.All)
	if a != nil && !a.to.Historical && len(s.servicesOf(ctx, a.to)) > 0 && s.isClosedToAll(e, a.to, a.port) {
		s.reportOneSided(ctx, e, opener{policy, rule, rule.String(), ruleField(rule)}, a)
	}
}

// attempt is a connection that a rule is for.
type attempt struct {
	from, to *workload.Workload
	port     contract.Port
	netpol.Decision
}

// stoppedAtOtherEnd returns the first of a rule's connections if all of them are, and otherwise nil.
func (s *survey) stoppedAtOtherEnd(ctx context.Context, e evaluator, rule netpol.Rule, senders, receivers []*workload.Workload) (first *attempt) {
	tried := 0
	for _, to := range receivers[:min(len(receivers), mostPairs)] {
		for port := range s.portsOf(ctx, rule, to) {
			for _, from := range senders {
				if tried++; tried > mostPairs {
					return first
				}
				// Pods of one workload are tried against each other, if they have names of their own.
				source, target := from.Endpoint, to.Pods()[len(to.Pods())-1]
				if source.HostNetwork || target.HostNetwork || from == to && len(to.Pods()) == 1 {
					continue
				}
				d := e.Decide(source, target, port.Number, port.Protocol)
				// G-ADV-9 follows the way to DNS.
				if !s.isStopped(ctx, d, source, target) || slices.Contains(dnsNumbers, port.Number) {
					return nil
				}
				own := d.Egress
				if rule.Direction == networkingv1.PolicyTypeIngress {
					own = d.Ingress
				}
				if first == nil && own.Allowed {
					first = &attempt{from, to, port, d}
				}
			}
		}
	}
	return first
}

// isStopped is false of a denial that may rest on a namespace's unknown labels, or on a port that a mesh hides.
func (s *survey) isStopped(ctx context.Context, d netpol.Decision, from, to netpol.Endpoint) bool {
	s.passOver(d.Unread)
	return surelyDenied(d) &&
		!inventory.IsTunnelled(from, to) &&
		(d.Ingress.Allowed || !s.LacksLabels(ctx, to, networkingv1.PolicyTypeIngress, from.Namespace)) &&
		(d.Egress.Allowed || !s.LacksLabels(ctx, from, networkingv1.PolicyTypeEgress, to.Namespace))
}

// portsOf yields those of a rule that a workload serves: by its own word or a Service's or, if neither says anything, by the rule's.
func (s *survey) portsOf(ctx context.Context, rule netpol.Rule, w *workload.Workload) iter.Seq[contract.Port] {
	return func(yield func(contract.Port) bool) {
		var served []contract.Port
		offer := func(port contract.Port) (more bool) {
			isNew := !slices.Contains(served, port)
			served = append(served, port)
			return !isNew || !opensPort(rule, w.Ports, port) || yield(port)
		}
		for _, declared := range w.Ports {
			if !offer(contract.Port{Number: declared.ContainerPort, Protocol: workload.OrTCP(declared.Protocol)}) {
				return
			}
		}
		for _, service := range s.servicesOf(ctx, w) {
			for _, exposed := range service.Spec.Ports {
				if port, found := workload.TargetPort(exposed, w.Endpoint); found && !offer(port) {
					return
				}
			}
		}
		isWide := func(peer networkingv1.NetworkPolicyPeer) bool { return !requiresALabel(peer.PodSelector) }
		if len(served) > 0 || len(rule.Peers) == 0 || slices.ContainsFunc(rule.Peers, isWide) {
			return
		}
		for _, open := range rule.Ports {
			if open.Port != nil && open.Port.IntVal > 0 && !offer(contract.Port{Number: open.Port.IntVal, Protocol: netpol.Protocol(open)}) {
				return
			}
		}
	}
}

func (s *survey) servicesOf(ctx context.Context, w *workload.Workload) []*corev1.Service {
	services, _ := s.ServicesOf(ctx, w)
	return services
}

func (s *survey) reportOneSided(ctx context.Context, e evaluator, by opener, a *attempt) {
	end, pod, direction, way := a.Ingress, a.to, networkingv1.PolicyTypeIngress, "in"
	if by.Direction == networkingv1.PolicyTypeIngress {
		end, pod, direction, way = a.Egress, a.from, networkingv1.PolicyTypeEgress, "out"
	}
	blockers, receiver := s.blockers(ctx, e, end, pod.Endpoint, direction), a.to.Title()
	if services := s.servicesOf(ctx, a.to); len(services) > 0 {
		receiver += ", behind " + title(serviceObject(services[0])) + ","
	}
	fix := fmt.Sprintf("Both ends must allow a connection: add a rule for it to the %s of %s, or remove it from this one.", direction, pod.Title())
	s.reportIn(by.policy, by.field,
		fmt.Sprintf("%s is for %s to call %s on %s, but %s does not let that %s.",
			by.place, a.from.Title(), receiver, a.port, firstAndCount(blockers), way),
		unlessDenied(end, fix), append(blockers, a.from.Object(), a.to.Object())...)
}

// closedExternalServices takes a way in from outside the cluster as the sign that a Service is to be called.
func (s *survey) closedExternalServices(ctx context.Context, e evaluator) {
	for _, namespace := range s.Namespaces {
		services, _ := s.Services(ctx, namespace)
		for i := range services {
			if workload.IsExternal(&services[i]) {
				s.closedService(ctx, e, &services[i])
			}
		}
	}
}

func (s *survey) closedService(ctx context.Context, e evaluator, service *corev1.Service) {
	all, _ := s.Workloads(ctx, service.Namespace)
	var first *attempt
	for _, w := range oneOfEach(all.Behind(service)) {
		for _, exposed := range service.Spec.Ports {
			port, found := workload.TargetPort(exposed, w.Endpoint)
			if !found || !s.isClosedToAll(e, w, port) {
				return
			}
			if first == nil {
				first = &attempt{to: w, port: port}
			}
		}
	}
	if first != nil {
		lead := fmt.Sprintf("%s leads from outside the cluster to %s on %s", title(serviceObject(service)), first.to.Title(), first.port)
		s.reportClosedToAll(ctx, e, *first, lead, "its clients", serviceObject(service))
	}
}

func (s *survey) isClosedToAll(e evaluator, w *workload.Workload, port contract.Port) bool {
	return !slices.ContainsFunc(w.Pods(), func(pod netpol.Endpoint) bool {
		_, unread := e.Openings(pod)
		s.passOver(unread)
		open := e.Open(pod, networkingv1.PolicyTypeIngress)
		return len(unread) > 0 || pod.HostNetwork || inventory.IsAmbient(pod) || !open.Intersect(onPorts(port.Protocol, port.Number)).Empty()
	})
}

func (s *survey) reportClosedToAll(ctx context.Context, e evaluator, a attempt, lead, clients string, by result.Object) {
	w, port := a.to, a.port
	end := e.Decide(netpol.Endpoint{Namespace: w.Namespace}, w.Endpoint, port.Number, port.Protocol).Ingress
	blockers := s.blockers(ctx, e, end, w.Endpoint, networkingv1.PolicyTypeIngress)
	s.report(fmt.Sprintf("%s, which %s isolates and no rule opens to anyone.", lead, firstAndCount(blockers)),
		unlessDenied(end, fmt.Sprintf("Open %s of those pods to %s.", port, clients)), append(blockers, w.Object(), by)...)
}
