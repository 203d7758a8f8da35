package kueue

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// Each function here turns what an advisory observed into its findings.

func apiServerShutOut(pluginStops string, denied []contract.Port) (findings []string) {
	for _, port := range denied {
		findings = append(findings, fmt.Sprintf(
			"without the bridge, %s the API server's calls to each manager's %s: "+
				"it is on the host's network, and matches no pod selector", pluginStops, port))
	}
	return findings
}

func availableWhileUnreachable(kueue *unstructured.Unstructured, outage time.Duration) []string {
	if available := suite.ConditionOf(kueue, "Available"); available.Status == "True" {
		return []string{fmt.Sprintf("Kueue/cluster still said Available True/%s after its webhook and APIService had been unreachable for %s",
			available.Reason, outage)}
	}
	return nil
}

func apiPortOpenToAll(policy networkingv1.NetworkPolicy) (findings []string) {
	anywhere := func(peer networkingv1.NetworkPolicyPeer) bool {
		return peer.IPBlock != nil && strings.HasSuffix(peer.IPBlock.CIDR, "/0") && len(peer.IPBlock.Except) == 0
	}
	covers := func(port networkingv1.NetworkPolicyPort) bool {
		return ptr.Deref(port.Protocol, corev1.ProtocolTCP) == apiServerPort.Protocol && (port.Port == nil ||
			port.Port.Type == intstr.Int && port.Port.IntVal <= apiServerPort.Number && apiServerPort.Number <= ptr.Deref(port.EndPort, port.Port.IntVal))
	}
	for i, rule := range policy.Spec.Egress {
		if (len(rule.To) == 0 || slices.ContainsFunc(rule.To, anywhere)) && (len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, covers)) {
			findings = append(findings, fmt.Sprintf("egress rule %d of %s allows %s to any destination", i, policy.Name, apiServerPort))
		}
	}
	return findings
}

func operatorCutOff(denied, restored bool) []string {
	if !denied || restored {
		return nil
	}
	return []string{fmt.Sprintf("with %s deleted, the operator's packets to the API server are dropped, and it had not restored the policy after %s",
		apiPolicyName, operatorNotices)}
}

func namedPorts(policy networkingv1.NetworkPolicy) []string {
	var ports []networkingv1.NetworkPolicyPort
	for _, rule := range policy.Spec.Ingress {
		ports = append(ports, rule.Ports...)
	}
	for _, rule := range policy.Spec.Egress {
		ports = append(ports, rule.Ports...)
	}
	names := map[string]bool{}
	for _, port := range ports {
		if port.Port != nil && port.Port.Type == intstr.String {
			names[port.Port.StrVal] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s gives ports by name: %s", policy.Name, strings.Join(slices.Sorted(maps.Keys(names)), ", "))}
}

func ownerless(object *unstructured.Unstructured) []string {
	if len(object.GetOwnerReferences()) > 0 {
		return nil
	}
	return []string{fmt.Sprintf("the %s %s has no owner, so only the finalizer removes it, or nothing does", object.GetKind(), object.GetName())}
}

// failedCalls takes the outcome of each admission call.
func failedCalls(outcomes []error) []string {
	failures := slices.DeleteFunc(slices.Clone(outcomes), func(outcome error) bool { return outcome == nil })
	if len(failures) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d of %d admission calls failed while the webhook's certificate was renewed. The first: %v",
		len(failures), len(outcomes), failures[0])}
}

func managersTogether(all []discoveryv1.EndpointSlice) []string {
	pods := readyPods(all)
	if nodes := slices.Compact(slices.Sorted(maps.Values(pods))); len(pods) > 1 && len(nodes) == 1 && nodes[0] != "" {
		return []string{fmt.Sprintf("the managers %s all run on %s, so losing it stops admission",
			strings.Join(slices.Sorted(maps.Keys(pods)), " and "), nodes[0])}
	}
	return nil
}
