package draft

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Describe drafts a contract that says what a dump's NetworkPolicies open on the workloads of one namespace, or of all.
// It lists those of some platforms that they suit.
func Describe(ctx context.Context, name string, objects *dump.Dump, namespace string, platforms []string) (*Draft, error) {
	d := newDraft(name, contract.Install{})
	d.Remarkf("DRAFTED FROM THE POLICIES by `wireproof learn --dump`. It DESCRIBES them, and DOES NOT CHECK them: a copy of a wrong policy passes. " +
		"Keep each path only if the operator needs it, and add those that it lacks.")
	for _, cause := range objects.Unreadable() {
		d.Lackf("some input could not be read: %s", cause)
	}
	for _, gap := range objects.Gaps() {
		d.Lackf("%s", gap.Message)
	}
	in, err := inventory.New(ctx, objects, inventory.Asked{})
	if err != nil {
		return nil, err
	}
	candidates, err := candidatesIn(ctx, objects, namespace)
	if err != nil {
		return nil, err
	}
	all, err := in.Policies(ctx, netpol.AsDocumented)
	if err != nil {
		return nil, err
	}
	var ofRoles []rolePath
	for _, r := range candidates {
		r.NamespaceLabels, _ = in.Labels(r.Namespace)
		openings, unread := all.Openings(r.Endpoint)
		for _, policy := range unread {
			d.Lackf("%s", policy)
		}
		for _, one := range openings {
			if one.Rule != nil && one.Rule.Policy.Kind != "NetworkPolicy" {
				d.Lackf("the %s %s opens paths that are not drafted", one.Rule.Policy.Kind, one.Rule.Policy.Name)
			}
		}
		d.describeWorkload(ctx, in, r)
		if r.party != "" {
			paths, err := d.rolePaths(ctx, objects, r)
			if err != nil {
				return nil, err
			}
			ofRoles = append(ofRoles, paths...)
		}
	}
	if len(d.Parties) == 0 {
		return nil, fmt.Errorf("%w: no NetworkPolicy of the dump selects the pods of one. %s",
			ErrNoSubject, strings.Join(append(d.Remarks[1:], d.Incomplete...), " "))
	}
	d.useRoles(ofRoles, all, platforms)
	d.party("stranger", contract.Party{StandIn: &contract.StandIn{Namespace: strangers}}, "Added so that denials are tried: a pod of another namespace.")
	return d, nil
}

var everyPort = []contract.Port{
	{Number: 1, End: 65535, Protocol: corev1.ProtocolSCTP},
	{Number: 1, End: 65535, Protocol: corev1.ProtocolTCP},
	{Number: 1, End: 65535, Protocol: corev1.ProtocolUDP},
}

func (d *Draft) describeWorkload(ctx context.Context, in *inventory.Inventory, r *candidate) {
	isolates := func(direction networkingv1.PolicyType) bool { return len(in.Isolating(ctx, r.Endpoint, direction)) > 0 }
	if slices.ContainsFunc(netpol.Directions, isolates) {
		d.restrict(r, r.asParty(), "whose pods a NetworkPolicy selects")
	}
	if r.party == "" {
		return
	}
	for _, direction := range netpol.Directions {
		way := strings.ToLower(string(direction))
		along := func(peers []string, ports []contract.Port) contract.Path {
			if direction == networkingv1.PolicyTypeIngress {
				return contract.Path{From: peers, To: []string{r.party}, Ports: ports}
			}
			return contract.Path{From: []string{r.party}, To: peers, Ports: ports}
		}
		if !isolates(direction) {
			path := along(d.anyone(), everyPort)
			path.Reason = "no policy isolates it"
			d.Unjudged[r.party+"-"+way] = path
			d.source("unjudged."+r.party+"-"+way, "No NetworkPolicy isolates its %s.", way)
		}
		for _, policy := range in.Isolating(ctx, r.Endpoint, direction) {
			for _, rule := range slices.DeleteFunc(netpol.Rules(&policy.Spec), func(rule netpol.Rule) bool { return rule.Direction != direction }) {
				ports := portsOf(rule, r)
				if len(ports) == 0 {
					d.Remarkf("Left out: %s of %s opens nothing on %s, which declares no port of that name.", rule, policy.Name, r.party)
					continue
				}
				name := fmt.Sprintf("%s-%s-%s-%d", r.party, way, policy.Name, rule.Index)
				d.Allow[name] = along(d.classesOf(rule, policy), ports)
				d.source("allow."+name, "Copied from %s of the NetworkPolicy %s, and not checked.", rule, policy.Name)
			}
		}
	}
}

// portsOf gives ingress the numbers that the pod declares for its names.
func portsOf(rule netpol.Rule, r *candidate) (ports []contract.Port) {
	if len(rule.Ports) == 0 {
		return everyPort
	}
	for _, listed := range rule.Ports {
		port := contract.Port{Protocol: netpol.Protocol(listed)}
		switch name, isNamed := netpol.PortName(listed); {
		case isNamed && rule.Direction == networkingv1.PolicyTypeEgress:
			port.Name = name
		case isNamed:
			if port, isNamed = workload.TargetPort(corev1.ServicePort{Protocol: port.Protocol, TargetPort: *listed.Port}, r.Endpoint); !isNamed {
				continue
			}
		case listed.Port == nil:
			port.Number, port.End = 1, 65535
		default:
			if port.Number = listed.Port.IntVal; ptr.Deref(listed.EndPort, 0) > port.Number {
				port.End = *listed.EndPort
			}
		}
		ports = withPort(ports, port)
	}
	return ports
}

// anyone is not the group everyone, which would also open the path at the other end, for each restricted party there.
func (d *Draft) anyone() []string {
	const source = "For rules that name no peer."
	return []string{
		d.class("any-pod", contract.Class{Pods: &metav1.LabelSelector{}}, source),
		d.class("any-ipv4", contract.Class{CIDR: "0.0.0.0/0"}, source), d.class("any-ipv6", contract.Class{CIDR: "::/0"}, source),
	}
}

func (d *Draft) classesOf(rule netpol.Rule, policy *networkingv1.NetworkPolicy) (names []string) {
	if len(rule.Peers) == 0 {
		return d.anyone()
	}
	for _, peer := range rule.Peers {
		like, class := classOfPeer(peer, policy.Namespace)
		names = appendUnique(names, "%s", d.class(like, class, "Copied from %s of the NetworkPolicy %s.", rule, policy.Name))
	}
	return names
}

func classOfPeer(peer networkingv1.NetworkPolicyPeer, home string) (like string, class contract.Class) {
	if peer.IPBlock != nil {
		class.CIDR = masked(peer.IPBlock.CIDR)
		for _, hole := range peer.IPBlock.Except {
			class.Except = append(class.Except, masked(hole))
		}
		return "block-" + class.CIDR, class
	}
	class.Pods = cmp.Or(peer.PodSelector, &metav1.LabelSelector{})
	switch selector := peer.NamespaceSelector; {
	case selector == nil:
		class.Namespace = home
	case len(selector.MatchLabels)+len(selector.MatchExpressions) == 1 && selector.MatchLabels[corev1.LabelMetadataName] != "":
		class.Namespace = selector.MatchLabels[corev1.LabelMetadataName]
	case len(selector.MatchLabels)+len(selector.MatchExpressions) > 0:
		class.Namespaces = selector
	}
	like = "pods"
	if values := slices.Sorted(maps.Values(class.Pods.MatchLabels)); len(values) > 0 && Name(values[0]) != "" {
		like = values[0]
	}
	switch {
	case class.Namespace != "":
		return like + "-in-" + class.Namespace, class
	case class.Namespaces != nil:
		return like + "-in-labelled-namespaces", class
	default:
		return like + "-in-any-namespace", class
	}
}

// masked clears the bits past a block's length, which a policy may have and a contract may not.
func masked(block string) string {
	if prefix, err := netip.ParsePrefix(block); err == nil {
		return prefix.Masked().String()
	}
	return block
}
