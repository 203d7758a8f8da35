package netpol_test

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// This evaluator tries each rule on one connection, in the order that the APIs define. It knows no sets.

type connection struct {
	direction     string
	subject, peer *netpol.Endpoint
	port          int32
	protocol      corev1.Protocol
}

func (c *connection) destination() *netpol.Endpoint {
	if c.direction == "ingress" {
		return c.subject
	}
	return c.peer
}

func (c *connection) String() string {
	return fmt.Sprintf("%s on %d/%s of %#v with %#v", c.direction, c.port, c.protocol, *c.subject, *c.peer)
}

type (
	peerTest func(*netpol.Endpoint) bool
	portTest func(*connection) bool
)

func allOf(tests ...peerTest) peerTest {
	return func(e *netpol.Endpoint) bool {
		return !slices.ContainsFunc(tests, func(test peerTest) bool { return !test(e) })
	}
}

type naivePolicy struct {
	*unstructured.Unstructured
	selects peerTest
	// tier is empty for the namespaces' own.
	tier     string
	priority int
	isolates map[string]bool
	rules    []naiveRule
}

type naiveRule struct {
	direction, action string
	// peers are by their field.
	peers map[string]peerTest
	ports []portTest
}

func (r naiveRule) matchesBy(peer peerTest, c *connection) bool {
	return r.direction == c.direction && peer(c.peer) && slices.ContainsFunc(r.ports, func(test portTest) bool { return test(c) })
}

// naive are in order of priority.
type naive []*naivePolicy

func (n naive) actions(tier string, c *connection) (actions []string, isolated bool) {
	for _, p := range n {
		if p.tier != tier || !p.selects(c.subject) {
			continue
		}
		isolated = isolated || p.isolates[c.direction]
		for _, rule := range p.rules {
			for _, peer := range rule.peers {
				if rule.matchesBy(peer, c) {
					actions = append(actions, rule.action)
				}
			}
		}
	}
	return actions, isolated
}

func (n naive) allows(c *connection) bool {
	if admin, _ := n.actions("Admin", c); len(admin) > 0 && admin[0] != "Pass" {
		return admin[0] != "Deny"
	}
	if own, isolated := n.actions("", c); len(own) > 0 || isolated {
		return len(own) > 0 && !slices.Contains(own, "Deny")
	}
	baseline, _ := n.actions("Baseline", c)
	return len(baseline) == 0 || baseline[0] != "Deny"
}

// admitsAt reports whether a place in a policy is an allowance that matches the connection.
func (n naive) admitsAt(name, field string, c *connection) bool {
	return slices.ContainsFunc(n, func(p *naivePolicy) bool {
		return p.GetName() == name && p.selects(c.subject) && slices.ContainsFunc(p.rules, func(r naiveRule) bool {
			return r.peers[field] != nil && r.action != "Deny" && r.action != "Pass" && r.matchesBy(r.peers[field], c)
		})
	})
}
