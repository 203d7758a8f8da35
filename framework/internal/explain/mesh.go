package explain

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// outcome is what some policies make of a pair. For every port, its Decision has only Allowed and Unread.
type outcome struct {
	netpol.Decision
	// open is those of the asked ports that are allowed, or empty.
	open string
}

// decide judges the connection that the policies see, which in a mesh is the tunnel's.
func (x *explainer) decide(policies netpol.Policies, p pair) (o outcome) {
	from, to, on := p.from.Endpoint, p.to.Endpoint, p.to.port
	if on.every() {
		return x.decideEveryPort(policies, from, to)
	}
	if on.protocol == corev1.ProtocolTCP && x.isTunnelled(from, to) {
		on.number = inventory.TunnelPort
	}
	if o.Decision = policies.Decide(from, to, on.number, on.protocol); o.Allowed {
		o.open = p.to.port.String()
	}
	return o
}

func (x *explainer) decideEveryPort(policies netpol.Policies, from, to netpol.Endpoint) (o outcome) {
	open, unread := policies.Reachable(from, to)
	if x.isTunnelled(from, to) {
		open = open.Without(corev1.ProtocolTCP)
		if policies.Decide(from, to, inventory.TunnelPort, corev1.ProtocolTCP).Allowed {
			open = open.Union(netpol.PortRange(corev1.ProtocolTCP, 1, 65535))
		}
	}
	if o.Allowed, o.Unread = !open.Empty(), unread; o.Allowed {
		o.open = open.String()
	}
	return o
}

func (x *explainer) isTunnelled(from, to netpol.Endpoint) bool {
	if !inventory.IsTunnelled(from, to) {
		return false
	}
	x.note("between the pods of Istio's ambient mesh, which the label istio.io/dataplane-mode puts them in, "+
		"the policies see %d/TCP in place of any TCP port; Istio's own policies were not read", inventory.TunnelPort)
	if waypoint := inventory.Waypoint(to); waypoint != "" {
		message := fmt.Sprintf("calls to %s may go through the waypoint %s, which the policies then see as a peer of both ends", to, waypoint)
		x.gaps = result.WithNew(x.gaps, result.Gap{Message: dump.Printable(message), Fix: "Ask about each of the two hops."})
	}
	return true
}
