package netpol

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

func readNetworkPolicy(plugin Plugin, object result.Object, data []byte) ([]*model, error) {
	var policy struct {
		envelope
		Spec networkingv1.NetworkPolicySpec `json:"spec"`
	}
	if err := decodeStrictly(data, &policy); err != nil {
		return nil, err
	}
	spec := &policy.Spec
	if err := Validate(spec); err != nil {
		return nil, fmt.Errorf("the API server would refuse it: %w", err)
	}
	m := &model{object: object, isolates: slices.Clone(PolicyTypes(spec))}
	if err := plugin.checkSelector(&spec.PodSelector); err != nil {
		return nil, err
	}
	m.subject = podsWith(home(object), plugin.podTerms(&spec.PodSelector))
	rules := Rules(spec)
	if plugin.UnlistedRulesAdmit {
		rules = writtenRules(spec)
	}
	for _, rule := range rules {
		if plugin.UnlistedRulesIsolate && !slices.Contains(m.isolates, rule.Direction) {
			m.isolates = append(m.isolates, rule.Direction)
		}
		plugin.addRule(m, rule)
	}
	if plugin.OneChainForBothEnds && len(prose.Distinct(m.isolates)) == len(Directions) {
		for _, e := range m.entries {
			m.entries = append(m.entries, plugin.atOtherEnd(e))
		}
	}
	return []*model{m}, nil
}

func (p Plugin) addRule(m *model, rule Rule) {
	e := entry{direction: rule.Direction, ports: AllPorts()}
	if len(rule.Ports) > 0 {
		e.ports, e.note = p.rulePorts(rule.Ports)
	}
	field := fmt.Sprintf("spec.%s[%d]", lower(rule.Direction), rule.Index)
	if len(rule.Peers) == 0 {
		e.reach = reach{peers: Anyone(), selectsNobody: true}
		m.add(p.withNames(e, m, rule, Peers{}), rule.String(), field, "", 0)
	}
	var held addresses
	if p.BlocksShareExceptions {
		held = oneIPSet(rule.Peers)
	}
	first := len(m.entries)
	var selected Peers
	for i, peer := range rule.Peers {
		if err := p.checkPeer(peer); err != nil {
			m.gaps = append(m.gaps, gap{rule.Direction, fmt.Sprintf("%s, peer %d: %s", rule, i, err)})
			continue
		}
		e.reach = p.withHostNetwork(p.peerOf(peer, home(m.object)), peer, rule.Direction)
		if peer.IPBlock != nil && p.BlocksShareExceptions {
			e.reach = p.blockOf(e.block.intersect(held))
		}
		if e.selectsNobody = peer.IPBlock != nil; !e.selectsNobody && p.UnfoundNamesOpenAll && len(e.ports.names) > 0 {
			selected = selected.Union(e.peers)
		}
		m.add(e, rule.String(), field, Preposition(rule.Direction), i)
	}
	for i := first; i < len(m.entries); i++ {
		m.entries[i] = p.withNames(m.entries[i], m, rule, selected)
	}
}

// peerOf reads one peer of a policy, whose own namespace meets the terms of home.
func (p Plugin) peerOf(peer networkingv1.NetworkPolicyPeer, home []term) reach {
	switch {
	case peer.IPBlock != nil:
		// What does not parse holds no address.
		block, _ := parseBlock(peer.IPBlock.CIDR, peer.IPBlock.Except)
		return p.blockOf(block)
	case peer.NamespaceSelector != nil:
		home = termsOf(namespaceLabel, peer.NamespaceSelector)
	}
	return reach{peers: podsWith(home, p.podTerms(peer.PodSelector))}
}

func (p Plugin) blockOf(block addresses) reach {
	if p.BlocksOnlyOutside {
		return reach{peers: peersAt(block, outsideClass), block: block}
	}
	return reach{peers: p.Site.podsIn(block).Union(peersAt(block, nodeClass, outsideClass)), podsAt: block, block: block}
}

func (p Plugin) podTerms(selector *metav1.LabelSelector) []term {
	if p.SelectsByIdentity {
		return identityTerms(termsOf(podLabel, selector))
	}
	return termsOf(podLabel, selector)
}

// checkPeer refuses a valid peer that cannot be evaluated.
func (p Plugin) checkPeer(peer networkingv1.NetworkPolicyPeer) error {
	if peer.IPBlock != nil {
		_, err := parseBlock(peer.IPBlock.CIDR, peer.IPBlock.Except)
		return err
	}
	return cmp.Or(p.checkSelector(peer.PodSelector), checkSize(peer.NamespaceSelector))
}

// checkSelector refuses a valid pod selector that cannot be evaluated.
func (p Plugin) checkSelector(selector *metav1.LabelSelector) error {
	if p.SelectsByIdentity && slices.ContainsFunc(termsOf(podLabel, selector), func(t term) bool { return t.name == clusterLabel }) {
		return errClusterLabel
	}
	return checkSize(selector)
}

func (p Plugin) rulePorts(listed []networkingv1.NetworkPolicyPort) (ports Ports, note string) {
	each := make([]Ports, len(listed))
	for i, port := range listed {
		if !p.ReadsOnlyPortNumbers || isNumbered(port) {
			each[i] = PortsOf(port)
			continue
		}
		besideNumber := slices.ContainsFunc(listed, func(other networkingv1.NetworkPolicyPort) bool {
			return isNumbered(other) && Protocol(other) == Protocol(port)
		})
		if besideNumber {
			continue
		}
		each[i] = Ports{numbers: everyPort(Protocol(port))}
		if name, named := PortName(port); named {
			note = fmt.Sprintf("%s does not resolve the port name %s, and opens every %s port for it", p.Name, name, Protocol(port))
		}
	}
	return ports.Union(each...), note
}

func isNumbered(port networkingv1.NetworkPolicyPort) bool {
	_, named := PortName(port)
	return port.Port != nil && !named
}

// PortsOf returns what one port of a rule stands for, as documented.
func PortsOf(port networkingv1.NetworkPolicyPort) Ports {
	if name, named := PortName(port); named {
		return NamedPort(name, Protocol(port))
	}
	first, last := portRange(port)
	return PortRange(Protocol(port), first, last)
}

// Validate returns the first reason for which the API server would refuse a NetworkPolicy.
func Validate(spec *networkingv1.NetworkPolicySpec) error {
	if len(spec.PolicyTypes) > len(Directions) {
		return errors.New("there are more than two policy types")
	}
	for _, policyType := range spec.PolicyTypes {
		if !slices.Contains(Directions, policyType) {
			return fmt.Errorf("policy type %q is not Ingress or Egress", policyType)
		}
	}
	if _, err := metav1.LabelSelectorAsSelector(&spec.PodSelector); err != nil {
		return fmt.Errorf("podSelector: %w", err)
	}
	for _, rule := range writtenRules(spec) {
		for _, port := range rule.Ports {
			if err := validatePort(port); err != nil {
				return fmt.Errorf("%s: %w", rule, err)
			}
		}
		for i, peer := range rule.Peers {
			if err := validatePeer(peer); err != nil {
				return fmt.Errorf("%s peer %d: %w", rule, i, err)
			}
		}
	}
	return nil
}

func validatePort(port networkingv1.NetworkPolicyPort) error {
	name, named := PortName(port)
	switch {
	case !slices.Contains(protocols, Protocol(port)):
		return fmt.Errorf("protocol %q is not TCP, UDP or SCTP", Protocol(port))
	case port.EndPort != nil && (named || port.Port == nil):
		return errors.New("endPort needs a port that is a number")
	case named && len(validation.IsValidPortName(name)) > 0:
		return fmt.Errorf("port %q is neither a valid name nor a number without quotes", name)
	case named:
		return nil
	default:
		return validateRange(portRange(port))
	}
}

func validateRange(first, last int32) error {
	for _, port := range []int32{first, last} {
		if port < 1 || port > maxPort {
			return fmt.Errorf("port %d is not between 1 and 65535", port)
		}
	}
	if last < first {
		return fmt.Errorf("the range of ports ends at %d, before its start at %d", last, first)
	}
	return nil
}

func validatePeer(peer networkingv1.NetworkPolicyPeer) error {
	for _, selector := range []*metav1.LabelSelector{peer.PodSelector, peer.NamespaceSelector} {
		if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
			return err
		}
	}
	switch selects := peer.PodSelector != nil || peer.NamespaceSelector != nil; {
	case peer.IPBlock == nil && selects:
		return nil
	case peer.IPBlock == nil:
		return errors.New("it has neither a selector nor an ipBlock")
	case selects:
		return errors.New("it has both a selector and an ipBlock")
	}
	switch _, err := parseBlock(peer.IPBlock.CIDR, peer.IPBlock.Except); {
	case costsOnlyItsRule(err):
		return nil
	case slices.Contains(peer.IPBlock.Except, peer.IPBlock.CIDR):
		return fmt.Errorf("the exception %s is the whole block", peer.IPBlock.CIDR)
	default:
		return err
	}
}

func parseBlock(cidr string, except []string) (addresses, error) {
	var parsed []netip.Prefix
	for _, text := range append([]string{cidr}, except...) {
		prefix, err := netip.ParsePrefix(text)
		if IsObfuscated(text) {
			return nil, notEvaluated{fmt.Errorf("the address %s is obfuscated", text)}
		} else if err != nil {
			return nil, fmt.Errorf("%q is not a CIDR such as 10.0.0.0/8", text)
		}
		if parsed = append(parsed, prefix); prefix.Bits() < parsed[0].Bits() || !parsed[0].Contains(prefix.Addr()) {
			return nil, fmt.Errorf("the exception %s is not within %s", text, cidr)
		}
	}
	return addressesOf(parsed[0]).minus(addressesOf(parsed[1:]...)), nil
}
