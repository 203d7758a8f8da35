package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

var dumps = flag.Uint64("dumps", 16, "how many dumps to generate and draft")

func TestADraftIsAcceptedAndItsPoliciesCloseNothing(t *testing.T) {
	var drafted atomic.Uint64
	t.Cleanup(func() {
		NewWithT(t).Expect(drafted.Load()).To(BeNumerically(">", *dumps/2), "too few dumps gave a draft")
	})
	for seed := range *dumps {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			dump, err := generateDump(seed)
			g.Expect(err).NotTo(HaveOccurred())
			file, contract := saved(t, "dump.yaml", dump.text), filepath.Join(t.TempDir(), "contract.yaml")
			if learned := wireproof(t, "", "learn", "--dump", file, "--output", contract); learned.Status != 0 {
				t.Log(learned.Output)
				g.Expect(learned.Output).To(MatchRegexp("marked incomplete: .|no NetworkPolicy of the dump selects"))
				return
			}
			drafted.Add(1)
			t.Log(dump.text, read(t, contract))
			// Other specs may find true faults, such as a pod with no way to DNS.
			wireproof(t, "", "audit", file, "--contract", contract, "--focus=C-NET-").expect(t, 0)
			for _, flags := range [][]string{nil, {"--dump", file}} {
				written := wireproof(t, "", append([]string{"policies", "--contract", contract}, flags...)...)
				written.expect(t, 0)
				g.Expect(closedBy(policiesIn(g, written.Output), dump)).To(BeEmpty(), written.Output)
			}
		})
	}
}

func TestADraftSaysWhatItCannotCopy(t *testing.T) {
	const workloads = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: oven, namespace: bakery}, spec: {selector: {matchLabels: {app: oven}},
  template: {metadata: {labels: {app: oven, hot: "yes"}}}}}
---
`
	const policy = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: door, namespace: bakery}, spec: {podSelector: {matchLabels: {hot: 'yes'}}, %s}}"
	learn := func(objects string) ending { return wireproof(t, workloads+objects, "learn", "--dump", "-") }
	from := func(namespace string) string {
		return fmt.Sprintf(policy, "ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "+namespace+"}}}]}]")
	}
	placeholder := learn(from("CHANGE_ME"))
	placeholder.expect(t, 0, `LEFT OUT: the peer of ingress rule 0 of door in the namespace "CHANGE_ME"`)
	wireproof(t, "", "policies", "--contract", saved(t, "c.yaml", placeholder.Output)).expect(t, 0, "LEFT OPEN: the egress of oven", "policyTypes: [Ingress]")
	byName := learn(fmt.Sprintf(policy, "egress: [{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-x}}}], ports: [{port: sql}]}]"))
	byName.expect(t, 0, "To list openshift in its place")
	wireproof(t, "", "policies", "--contract", saved(t, "c.yaml", byName.Output)).expect(t, 0, "port: sql")
	learn(from(`"${THERE}"`)).expect(t, 2, "bakery/door", "ingress rule 0")
	learn(from("shop")+"\n---\n{apiVersion: batch/v1, kind: Job, metadata: {name: sweep, namespace: bakery}, spec: {template: {metadata: {labels: {app: oven}}}}}").
		expect(t, 3, "Job bakery/sweep", "would close that pod's ingress")

	cilium := learn("{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: door, namespace: bakery}, spec: {endpointSelector: {}, ingress: [{fromEntities: [world]}]}}")
	cilium.expect(t, 2, "only NetworkPolicies are drafted")
	NewWithT(t).Expect(strings.TrimSpace(cilium.Output)).NotTo(Or(ContainSubstring("\n"), ContainSubstring("door")))
}

func policiesIn(g *WithT, text string) (all []networkingv1.NetworkPolicy) {
	for _, document := range strings.Split(text, "\n---\n")[1:] {
		var policy networkingv1.NetworkPolicy
		g.Expect(yaml.UnmarshalStrict([]byte(document), &policy)).To(Succeed())
		all = append(all, policy)
	}
	return all
}

// The rest reads a NetworkPolicy as Kubernetes documents it, one connection at a time. It can import nothing of the writer's.

// endpoint is a pod, or else an address.
type endpoint struct {
	namespace, name string
	labels          labels.Set
	// metrics is the port that it calls so.
	metrics int32
	address netip.Addr
}

// closedBy returns the first connection that the dump's policies let through, and that others in their place would not.
func closedBy(written []networkingv1.NetworkPolicy, dump generatedDump) string {
	peers := append(slices.Clone(dump.pods), endpoint{namespace: "kube-system", labels: labels.Set{"k8s-app": "kube-dns"}})
	for _, address := range []string{"10.1.2.3", "192.0.2.1", "192.0.2.200", "198.51.100.7", "2001:db8::1", "2001:db8:1::1", "3fff::1"} {
		peers = append(peers, endpoint{address: netip.MustParseAddr(address)})
	}
	for _, namespace := range slices.Sorted(maps.Keys(namespaceLabels)) {
		for _, own := range []labels.Set{{}, {"app": "a"}, {"app": "b", "tier": "true"}, {"app": "c", "tier": ""}, {"apps.kubernetes.io/pod-index": "1"}} {
			peers = append(peers, endpoint{namespace: namespace, labels: own, metrics: 7000})
		}
	}
	for _, pod := range dump.pods {
		for _, direction := range []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress} {
			before, after := rulesOn(pod, direction, dump.policies), rulesOn(pod, direction, written)
			for _, peer := range peers {
				target := map[networkingv1.PolicyType]endpoint{networkingv1.PolicyTypeIngress: pod, networkingv1.PolicyTypeEgress: peer}[direction]
				was, is := portsOpen(before, pod, peer, target), portsOpen(after, pod, peer, target)
				if closed := slices.DeleteFunc(was, func(port string) bool { return slices.Contains(is, port) }); len(closed) > 0 {
					return fmt.Sprintf("%s of %v with %v on %s", direction, pod, peer, closed)
				}
			}
		}
	}
	return ""
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err == nil && parsed.Matches(set)
}

// rulesOn gives rules of either direction one type. A pod that nothing isolates has one that allows all.
func rulesOn(pod endpoint, direction networkingv1.PolicyType, policies []networkingv1.NetworkPolicy) (rules []networkingv1.NetworkPolicyEgressRule) {
	isolated := false
	for _, policy := range policies {
		spec := policy.Spec
		byDefault := len(spec.PolicyTypes) == 0 && (direction == networkingv1.PolicyTypeIngress || len(spec.Egress) > 0)
		if policy.Namespace != pod.namespace || !selects(&spec.PodSelector, pod.labels) || !byDefault && !slices.Contains(spec.PolicyTypes, direction) {
			continue
		}
		isolated = true
		if direction == networkingv1.PolicyTypeEgress {
			rules = append(rules, spec.Egress...)
			continue
		}
		for _, rule := range spec.Ingress {
			rules = append(rules, networkingv1.NetworkPolicyEgressRule{To: rule.From, Ports: rule.Ports})
		}
	}
	if !isolated {
		return []networkingv1.NetworkPolicyEgressRule{{}}
	}
	return rules
}

func portsOpen(rules []networkingv1.NetworkPolicyEgressRule, pod, peer, target endpoint) (open []string) {
	rules = slices.DeleteFunc(slices.Clone(rules), func(rule networkingv1.NetworkPolicyEgressRule) bool {
		return len(rule.To) > 0 && !slices.ContainsFunc(rule.To, func(listed networkingv1.NetworkPolicyPeer) bool { return peer.is(listed, pod.namespace) })
	})
	for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
		for _, number := range []int32{1, 53, 443, 6443, 7000, 8000, 8443, 9000, 9090, 65535} {
			isListed := func(port networkingv1.NetworkPolicyPort) bool {
				switch {
				case ptr.Deref(port.Protocol, corev1.ProtocolTCP) != protocol:
					return false
				case port.Port == nil:
					return true
				case port.Port.StrVal != "":
					return port.Port.StrVal == "metrics" && number == target.metrics
				default:
					return port.Port.IntVal <= number && number <= ptr.Deref(port.EndPort, port.Port.IntVal)
				}
			}
			if slices.ContainsFunc(rules, func(rule networkingv1.NetworkPolicyEgressRule) bool {
				return len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, isListed)
			}) {
				open = append(open, fmt.Sprint(number, "/", protocol))
			}
		}
	}
	return open
}

func (e endpoint) is(listed networkingv1.NetworkPolicyPeer, home string) bool {
	if block := listed.IPBlock; block != nil {
		holds := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(e.address) }
		return holds(block.CIDR) && !slices.ContainsFunc(block.Except, holds)
	}
	namespaces := cmp.Or(listed.NamespaceSelector, &metav1.LabelSelector{MatchLabels: labels.Set{corev1.LabelMetadataName: home}})
	return !e.address.IsValid() && selects(listed.PodSelector, e.labels) &&
		selects(namespaces, labels.Merge(namespaceLabels[e.namespace], labels.Set{corev1.LabelMetadataName: e.namespace}))
}
