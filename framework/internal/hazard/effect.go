package hazard

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

func unlistedDirections(_ context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	s.checked = true
	spec := &policy.Spec
	counts := map[networkingv1.PolicyType]int{networkingv1.PolicyTypeIngress: len(spec.Ingress), networkingv1.PolicyTypeEgress: len(spec.Egress)}
	for _, policyType := range netpol.Directions {
		field := strings.ToLower(string(policyType))
		if counts[policyType] > 0 && !netpol.Isolates(spec, policyType) {
			s.reportIn(policy, "spec."+field, fmt.Sprintf("its %s rules have no effect, since policyTypes leaves out %s. "+
				"Cilium enforces them all the same, and on OVN-Kubernetes they admit traffic once another policy isolates the pod.", field, policyType),
				fmt.Sprintf("Add %s to policyTypes, or remove the rules.", policyType))
		}
	}
	if len(spec.PolicyTypes) == 0 && spec.Egress != nil && len(spec.Egress) == 0 {
		s.reportIn(policy, "spec.egress",
			"its empty list of egress rules denies nothing, since without policyTypes only ingress is isolated.",
			"Set policyTypes, with Egress in it.")
	}
}

// overriddenRules finds a restriction that something wider makes void. Saying the same thing twice is no mistake.
func overriddenRules(_ context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	opensAll := func(rule netpol.Rule) bool { return len(rule.Peers)+len(rule.Ports) == 0 }
	wideOpen, _ := s.wideOpen.Get(policy.Namespace, func() ([]*networkingv1.NetworkPolicy, error) {
		return slices.DeleteFunc(slices.Clone(s.policies[policy.Namespace]), func(other *networkingv1.NetworkPolicy) bool {
			return !slices.ContainsFunc(netpol.Rules(&other.Spec), opensAll)
		}), nil
	})
	everyPod := func(peer networkingv1.NetworkPolicyPeer) bool {
		return peer.NamespaceSelector != nil && netpol.Pods(nil, nil).Minus(netpol.Pods(peer.NamespaceSelector, peer.PodSelector)).Empty()
	}
	var voided []networkingv1.PolicyType
	own := netpol.Pods(nil, &policy.Spec.PodSelector)
	for _, rule := range netpol.Rules(&policy.Spec) {
		if wide := slices.IndexFunc(rule.Peers, everyPod); wide >= 0 {
			for i, peer := range rule.Peers {
				if peer.NamespaceSelector == nil && requiresALabel(peer.PodSelector) {
					s.reportIn(policy, peerField(rule, i),
						fmt.Sprintf("%s peer %d (%s) has no effect, since peer %d already takes every pod of every namespace.",
							rule, i, metav1.FormatLabelSelector(peer.PodSelector), wide),
						"To require both selectors, make them one peer: remove the dash before the second.")
				}
			}
		}
		for _, other := range wideOpen {
			rules := netpol.Rules(&other.Spec)
			wide := slices.IndexFunc(rules, func(r netpol.Rule) bool { return r.Direction == rule.Direction && opensAll(r) })
			// Only a rule for all of the same pods counts: some may well be allowed more than the rest.
			if wide >= 0 &&
				!opensAll(rule) &&
				!slices.Contains(voided, rule.Direction) &&
				!own.Empty() &&
				own.Minus(netpol.Pods(nil, &other.Spec.PodSelector)).Empty() {
				s.reportIn(other, ruleField(rules[wide]),
					fmt.Sprintf("%s opens every port to every peer, so %s of %s restricts nothing.", rules[wide], rule, policy.Name),
					"Policies only add up: remove the rule that opens all, or keep it from selecting these pods.", policyObject(policy))
				voided = append(voided, rule.Direction)
			}
		}
	}
}

const fixServiceBlock = "In its place, select the pods behind the Service or give the addresses of its endpoints, on their own port."

// serviceBlocks finds a rule for a Service's address, which is replaced by a pod's before any policy sees it.
func serviceBlocks(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	seen := s.Network(ctx).Platform.SeesServiceAddresses
	for _, rule := range netpol.Rules(&policy.Spec) {
		for i, peer := range rule.Peers {
			if peer.IPBlock == nil || seen && rule.Direction == networkingv1.PolicyTypeEgress {
				continue
			}
			block, err := netip.ParsePrefix(peer.IPBlock.CIDR)
			if err != nil || !block.IsSingleIP() {
				continue
			}
			// A cache on the node may have taken the DNS Service's address for itself.
			cache, err := s.NodeCache(ctx)
			if !s.have(err) || cache.Has(block.Addr()) {
				continue
			}
			if found, err := s.ServiceAt(ctx, block.Addr()); s.have(err) && found != nil && !mayHaveTaken(cache, found) {
				service := serviceObject(found)
				s.reportIn(policy, peerField(rule, i),
					fmt.Sprintf("%s peer %d has no effect: %s is the address of %s, which is translated before a policy sees it.",
						rule, i, block.Addr(), title(service)),
					fixServiceBlock, service)
			}
		}
	}
}

// outerServiceBlocks finds egress to a load balancer's address or an external IP, where the pods behind it are not allowed as well.
func outerServiceBlocks(ctx context.Context, s *survey, policy *networkingv1.NetworkPolicy) {
	for _, rule := range netpol.Rules(&policy.Spec) {
		for i, peer := range rule.Peers {
			if peer.IPBlock == nil || rule.Direction != networkingv1.PolicyTypeEgress || s.Network(ctx).Platform.SeesServiceAddresses {
				continue
			}
			block, err := netip.ParsePrefix(peer.IPBlock.CIDR)
			if err != nil || !block.IsSingleIP() {
				continue
			}
			services, _ := s.ServicesOutsideAt(ctx, block.Addr())
			for _, service := range services {
				if !workload.IsProxied(service) && s.cannotSendBehind(ctx, policy, rule, service) {
					s.reportIn(policy, peerField(rule, i),
						fmt.Sprintf("%s peer %d has no effect: %s is the outer address of %s, which is usually translated before a policy sees it.",
							rule, i, block.Addr(), title(serviceObject(service))),
						fixServiceBlock, serviceObject(service))
				}
			}
		}
	}
}

// cannotSendBehind reports whether a rule is for a port of a Service, and the policy's pods may not send to where that leads.
func (s *survey) cannotSendBehind(ctx context.Context, policy *networkingv1.NetworkPolicy, rule netpol.Rule, service *corev1.Service) bool {
	subjects, _ := s.subjects(ctx, policy)
	all, _ := s.Workloads(ctx, service.Namespace)
	backends := all.Behind(service)
	policies, err := s.Policies(ctx, s.Plugin(ctx))
	if !s.have(err) || len(subjects) == 0 || len(backends) == 0 {
		return false
	}
	isMeant := false
	for _, exposed := range service.Spec.Ports {
		if port, found := workload.TargetPort(exposed, backends[0].Endpoint); found && opensPort(rule, nil, workload.PortOf(exposed)) {
			d := policies.Decide(subjects[0].Endpoint, backends[0].Endpoint, port.Number, port.Protocol)
			if d.Egress.Allowed || !surelyDenied(d) || s.LacksLabels(ctx, subjects[0].Endpoint, rule.Direction, service.Namespace) {
				return false
			}
			isMeant = true
		}
	}
	return isMeant
}

func opensPort(rule netpol.Rule, declared []corev1.ContainerPort, port contract.Port) bool {
	return len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(open networkingv1.NetworkPolicyPort) bool {
		return netpol.PortMatches(open, declared, port.Number, port.Protocol)
	})
}

// mayHaveTaken reports whether a Service is for DNS, beside a cache whose addresses are not known.
func mayHaveTaken(cache inventory.Peer, service *corev1.Service) bool {
	return cache.OnOwnNode && !cache.Ends[0].IP.IsValid() && workload.Exposed(service, contract.UDP(platform.DNSPort)) != nil
}
