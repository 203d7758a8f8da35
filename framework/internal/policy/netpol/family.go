package netpol

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Stack is the IP families that a cluster gives its pods, by kind's names for them.
type Stack string

// The stacks. An empty one is not known.
const (
	IPv4Only  Stack = "ipv4"
	IPv6Only  Stack = "ipv6"
	DualStack Stack = "dual"
)

// ParseStack takes a stack's name in any case.
func ParseStack(name string) (Stack, error) {
	stack := Stack(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains([]Stack{IPv4Only, IPv6Only, DualStack}, stack) {
		return "", fmt.Errorf("%q is not ipv4, ipv6 or dual", name)
	}
	return stack, nil
}

// StackOf is the stack that has the families of some addresses, which may be unknown.
func StackOf(addresses ...netip.Addr) Stack {
	switch has4, has6 := slices.ContainsFunc(addresses, netip.Addr.Is4), slices.ContainsFunc(addresses, netip.Addr.Is6); {
	case has4 && has6:
		return DualStack
	case has6:
		return IPv6Only
	case has4:
		return IPv4Only
	default:
		return ""
	}
}

// Families has IPv4 first. A stack that is not known has just that.
func (s Stack) Families() []corev1.IPFamily {
	switch s {
	case DualStack:
		return []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
	case IPv6Only:
		return []corev1.IPFamily{corev1.IPv6Protocol}
	default:
		return []corev1.IPFamily{corev1.IPv4Protocol}
	}
}

// FamilyOf takes an unknown address for IPv4.
func FamilyOf(address netip.Addr) corev1.IPFamily {
	if address.Is6() {
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

// AddressIn returns the first of some texts that is an address of a family, or an invalid one.
func AddressIn(family corev1.IPFamily, texts ...string) netip.Addr {
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil && FamilyOf(address) == family {
			return address
		}
	}
	return netip.Addr{}
}

// WithAddresses gives the endpoint the first of some texts that is an address, and the first of the other family.
func (e Endpoint) WithAddresses(texts ...string) Endpoint {
	e.IP, e.OtherIP = netip.Addr{}, netip.Addr{}
	for _, text := range texts {
		switch address, err := netip.ParseAddr(text); {
		case err != nil:
		case !e.IP.IsValid():
			e.IP = address
		case !e.OtherIP.IsValid() && FamilyOf(address) != FamilyOf(e.IP):
			e.OtherIP = address
		}
	}
	return e
}

// Stack is that of the endpoint's addresses, unless another is assumed.
func (e Endpoint) Stack() Stack { return cmp.Or(e.Assumed, StackOf(e.IP, e.OtherIP)) }

// Family is the one that the endpoint is seen over.
func (e Endpoint) Family() corev1.IPFamily {
	if e.IP.IsValid() {
		return FamilyOf(e.IP)
	}
	return cmp.Or(e.over, e.Stack().Families()[0])
}

// Over returns the endpoint as a connection of one family sees it. If it has no such address, its IP is unknown.
func (e Endpoint) Over(family corev1.IPFamily) Endpoint {
	if e.IP.IsValid() && FamilyOf(e.IP) != family || !e.IP.IsValid() && e.OtherIP.IsValid() && FamilyOf(e.OtherIP) == family {
		e.IP, e.OtherIP = e.OtherIP, e.IP
	}
	e.over = family
	return e
}

// SharedFamilies lists those over which two endpoints can talk. One whose stack is not known has the other's.
func SharedFamilies(a, b Endpoint) []corev1.IPFamily {
	theirs := cmp.Or(b.Stack(), a.Stack()).Families()
	return slices.DeleteFunc(cmp.Or(a.Stack(), b.Stack()).Families(), func(family corev1.IPFamily) bool { return !slices.Contains(theirs, family) })
}

// NameOfFamily is what a report calls the family of a connection: nothing, where IPv4 is all that both ends have.
func NameOfFamily(from, to Endpoint) corev1.IPFamily {
	if from.Family() == corev1.IPv4Protocol && len(SharedFamilies(from, to)) < 2 {
		return ""
	}
	return from.Family()
}

func wholeFamily(family corev1.IPFamily) addresses {
	if family == corev1.IPv6Protocol {
		return allIPv6
	}
	return allIPv4
}

// Over is the peers at their addresses of one family.
func (p Peers) Over(family corev1.IPFamily) Peers {
	return p.Intersect(peersAt(wholeFamily(family), podClass, nodeClass, outsideClass))
}

// OnlyFamily returns the family of all the set's addresses, or nothing if it has both.
func (t Traffic) OnlyFamily() corev1.IPFamily {
	families := slices.DeleteFunc(DualStack.Families(), func(family corev1.IPFamily) bool {
		return t.Intersect(Between(Anyone().Over(family), AllPorts())).Empty()
	})
	if len(families) != 1 {
		return ""
	}
	return families[0]
}

// PrivateBlocks are where a cluster's nodes and pods are likely to be.
func PrivateBlocks() (blocks []netip.Prefix) {
	for _, text := range []string{"10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"} {
		blocks = append(blocks, netip.MustParsePrefix(text))
	}
	return blocks
}
