package hazard

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

func servicePorts(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	for _, rule := range netpol.Rules(&policy.Spec) {
		// Egress to anywhere may be meant for a host that does listen on the port.
		if len(rule.Ports) == 0 || rule.Direction == networkingv1.PolicyTypeEgress && len(rule.Peers) == 0 {
			continue
		}
		pods, err := s.destinations(ctx, policy, rule)
		if !s.have(err) {
			continue
		}
		for _, port := range rule.Ports {
			if port.Port == nil || port.EndPort != nil {
				continue
			}
			routes := s.routesFrom(ctx, port, pods)
			if len(routes) == 0 || slices.ContainsFunc(routes, func(r route) bool { return opens(policy, rule, r) }) {
				continue
			}
			r := routes[0]
			service := result.Object{Kind: "Service", Namespace: r.pod.Namespace, Name: r.service}
			s.reportIn(policy, ruleField(rule), fmt.Sprintf("%s opens %s/%s, which is the port of %s.", rule, port.Port, r.target.Protocol, title(service)),
				fmt.Sprintf("A policy sees the port of the pod behind it: open %s instead.", r.target), service, r.pod.Object())
		}
	}
}

// route is a Service's port, followed to one pod.
type route struct {
	service string
	pod     *workload.Workload
	target  contract.Port
}

// routesFrom follows the Service ports that a rule's port could be mistaken
// for. It returns none if the port is really a pod's.
func (s *survey) routesFrom(ctx context.Context, port networkingv1.NetworkPolicyPort, pods []*workload.Workload) []route {
	if slices.ContainsFunc(pods, func(pod *workload.Workload) bool { return declares(pod, port) }) {
		s.checked = true
		return nil
	}
	var routes []route
	for _, pod := range pods {
		services, err := s.ServicesOf(ctx, pod)
		if !s.have(err) {
			return nil
		}
		for _, service := range services {
			routes = append(routes, routesTo(pod, service, port)...)
		}
	}
	s.checked = true
	return routes
}

func routesTo(pod *workload.Workload, service *corev1.Service, port networkingv1.NetworkPolicyPort) []route {
	var routes []route
	for _, exposed := range service.Spec.Ports {
		protocol := workload.OrTCP(exposed.Protocol)
		asDeclared := []corev1.ContainerPort{{Name: exposed.Name, ContainerPort: exposed.Port, Protocol: protocol}}
		if target, found := workload.TargetPort(exposed, pod.Endpoint); found && netpol.PortMatches(port, asDeclared, exposed.Port, protocol) {
			routes = append(routes, route{service.Name, pod, target})
		}
	}
	return routes
}

// opens reports whether the policy lets the rule's peers reach the pod's end of
// a route anyway. Listing both ports is a common precaution.
func opens(policy *networkingv1.NetworkPolicy, rule netpol.Rule, r route) bool {
	var opening []netpol.Rule
	for _, other := range netpol.Rules(&policy.Spec) {
		if opensPort(other, r.pod.Ports, r.target) {
			other.Ports = nil
			opening = append(opening, other)
		}
	}
	rule.Ports = nil
	return rule.Within(opening)
}
