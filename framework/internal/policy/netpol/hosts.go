package netpol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// hostKey has a name, or a rule's pattern. As a value, a pattern stands for the names that it matches and that no one has listed.
var hostKey = key{of: hostName}

// Host is the addresses outside the cluster that a name resolves to.
func Host(name string) Peers { return peersOf(boxOf(outsideClass, term{hostKey, oneOf(name)})) }

// PublicBlocks are the nearest that a standard rule comes to "outside the cluster", since on most plugins a block also matches pods and nodes.
func PublicBlocks() []networkingv1.IPBlock {
	return []networkingv1.IPBlock{
		{CIDR: "0.0.0.0/0", Except: []string{"10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"}},
		{CIDR: "::/0", Except: []string{"fc00::/7", "fe80::/10"}},
	}
}

// Public is the addresses of PublicBlocks in the families of a stack.
func Public(stack Stack) (peers Peers) {
	for _, block := range PublicBlocks() {
		if at, _ := parseBlock(block.CIDR, block.Except); slices.Contains(stack.Families(), FamilyOf(at[0].first)) {
			peers = peers.Union(peersAt(at, outsideClass))
		}
	}
	return peers
}

// OutsideByBlock is Outside, and the nodes that a block for it cannot leave out: those with no private address.
func OutsideByBlock() Peers {
	var private []netip.Prefix
	for _, text := range []string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"} {
		private = append(private, netip.MustParsePrefix(text))
	}
	return Outside().Union(peersAt(allAddresses.minus(addressesOf(private...)), nodeClass))
}

// names returns those of a box that holds only hosts with some names.
func (b box) names() []string {
	if values := b.values(hostKey); !values.inverted {
		return values.listed
	}
	return nil
}

// IsByName reports whether the set holds only hosts with some names, as a toFQDNs does.
func (t Traffic) IsByName() bool {
	return !slices.ContainsFunc(t.set.regions, func(r region) bool { return r.names() == nil })
}

// OpenToHost is the egress of a pod to one host. A rule by name counts only if its lookup is seen: see Watched.
func (p Policies) OpenToHost(pod Endpoint, name string, lookupIsSeen bool) Traffic {
	open := p.Open(pod, egress)
	var kept []region
	for _, r := range open.set.regions {
		if r.names() == nil {
			kept = append(kept, r)
		} else if lookupIsSeen && anyMatches(r.names(), name) {
			r.terms = []term{{hostKey, oneOf(name)}}
			kept = append(kept, r)
		}
	}
	open.set.regions = kept
	return open.Intersect(Between(Host(name), AllPorts()))
}

// Watched is the egress of a pod in which Cilium's DNS proxy sees the lookups of a name. Only so does it learn the name's addresses.
func (p Policies) Watched(pod Endpoint, name string) Traffic {
	return p.underDNSRules(pod, func(patterns []string) bool { return anyMatches(patterns, name) })
}

// ThroughDNSProxy is the egress of a pod that Cilium hands to its DNS proxy.
func (p Policies) ThroughDNSProxy(pod Endpoint) Traffic {
	return p.underDNSRules(pod, func(patterns []string) bool { return len(patterns) > 0 })
}

func (p Policies) underDNSRules(pod Endpoint, counts func(patterns []string) bool) (traffic Traffic) {
	for _, e := range p.guard(pod, egress).entries {
		if e.action == allow && counts(e.lookups) {
			traffic = traffic.Union(Between(e.peersOf(pod), e.ports))
		}
	}
	return traffic
}

// anyMatches follows ToAnchoredRegexp in Cilium's pkg/fqdn/matchpattern.
func anyMatches(patterns []string, name string) bool {
	return name != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		wanted, labels := strings.Split(pattern, "."), strings.Split(name, ".")
		if strings.Trim(wanted[0], "*") == "" && (len(wanted) == 1 || len(wanted[0]) > 1) {
			// It stands for one label or more.
			labels = labels[max(0, len(labels)-len(wanted)):]
		}
		matches, _ := path.Match(path.Join(wanted...), path.Join(labels...))
		return matches
	})
}

// mayBeNamed returns the rules by name that would admit a host outside, if it had one of their names.
func (s side) mayBeNamed() (unread []Unread) {
	for _, e := range s.entries {
		for _, r := range e.peers.set.regions {
			if r.names() != nil && s.peer.class() == outsideClass && s.peer.Host == "" {
				cause := fmt.Sprintf("%s: it is not known whether %s is the host %s", e.rule.Place, s.peer, r.names()[0])
				unread = append(unread, Unread{e.policy.object, cause})
			}
		}
	}
	return unread
}

type fqdnSelector struct {
	MatchName    string `json:"matchName"`
	MatchPattern string `json:"matchPattern"`
}

var fqdnPattern = regexp.MustCompile(`^([-a-zA-Z0-9_*]+[.]?)+$`)

func (s fqdnSelector) pattern() (string, error) {
	switch text := cmp.Or(s.MatchName, s.MatchPattern); {
	case text == "":
		return "", notEvaluated{errors.New("it has neither matchName nor matchPattern")}
	case s.MatchName != "" && s.MatchPattern != "":
		return "", errors.New("matchName and matchPattern cannot be combined")
	case !fqdnPattern.MatchString(text) || strings.Contains(s.MatchName, "*"):
		return "", fmt.Errorf("%q is not a valid name or pattern", text)
	default:
		return strings.ToLower(strings.TrimSuffix(text, ".")), nil
	}
}

func fqdnPeer(selector fqdnSelector, _ result.Object) (reach, error) {
	pattern, err := selector.pattern()
	return reach{peers: Host(pattern)}, err
}

// lookupsIn returns the patterns of a rule's DNS rules.
func lookupsIn(lists []ciliumPorts) (patterns []string) {
	for _, list := range lists {
		var rules struct{ DNS []fqdnSelector }
		// Rules of another shape let no lookup be seen.
		_ = json.Unmarshal(list.Rules, &rules)
		for _, selector := range rules.DNS {
			if pattern, err := selector.pattern(); err == nil {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}
