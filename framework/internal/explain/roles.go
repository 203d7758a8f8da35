package explain

import (
	"cmp"
	"context"
	"errors"
	"net/netip"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// role returns the end that a contract's name for a role stands for, or nil for any other name.
func (x *explainer) role(ctx context.Context, name string) (*end, error) {
	e := &end{Object: result.Object{Name: name}, isAPIServer: name == contract.APIServer}
	switch name {
	case contract.APIServer:
		server, err := x.APIServer(ctx)
		e.add(x.CalledAs(ctx, server, apihook.DefaultPort), corev1.ProtocolTCP)
		return e, err
	case contract.DNS:
		resolvers, err := x.Resolvers(ctx)
		if err == nil && len(resolvers) == 0 {
			return nil, errors.New("the input does not show the cluster's DNS: name its platform with --platform")
		}
		for _, resolver := range resolvers {
			x.note("lookups go to %s", resolver.Name)
			e.add(resolver, corev1.ProtocolUDP)
		}
		return e, err
	default:
		return nil, nil
	}
}

func (e *end) add(peer inventory.Peer, protocol corev1.Protocol) {
	if peer.OnOwnNode {
		peer.Ends = peer.Ends[:1]
	}
	for _, one := range peer.Ends {
		m := member{Endpoint: one, role: &peer}
		if peer.Port != 0 {
			m.port = port{number: peer.Port, protocol: protocol}
		}
		e.members = append(e.members, m)
	}
}

// asCalled returns a pair with its role's end as the source's egress rules see it.
func (x *explainer) asCalled(ctx context.Context, p pair) pair {
	if role := p.to.role; role != nil && !p.to.External && !p.to.port.every() {
		p.to.Endpoint = x.Network(ctx).Platform.AsCalled(p.to.Endpoint, role.Service, x.decide(x.policies, p).Egress.Allowed)
	}
	return p
}

// noteUnplaced leaves a gap where a role is denied only because its address is not known.
func (x *explainer) noteUnplaced(p pair, decision netpol.Decision) {
	for _, m := range []member{p.from, p.to} {
		if m.role != nil && m.External && !m.IP.IsValid() && !decision.Allowed && len(decision.Notes) > 0 {
			x.gaps = result.WithNew(x.gaps, result.Gap{Message: "a rule opens this port to some addresses, and that of " + m.role.Name + " is not known"})
		}
	}
}

// asSource puts in the API server's place what its calls come from.
func (x *explainer) asSource(ctx context.Context, e *end) error {
	if !e.isAPIServer {
		return nil
	}
	caller, isAgent, err := x.Caller(ctx)
	if isAgent {
		x.note("the API server's calls come from %s", caller.Name)
	}
	e.members, caller.Port = nil, 0
	e.add(caller, corev1.ProtocolTCP)
	return err
}

// cacheAt returns the node's DNS cache if it has taken an address, which is then not translated.
func (x *explainer) cacheAt(ctx context.Context, address netip.Addr) (*end, error) {
	cache, err := x.NodeCache(ctx)
	for _, one := range cache.Ends {
		if cache.OnOwnNode && one.IP == address && address.IsValid() {
			x.note("%s is answered by %s", address, cache.Name)
			return hostEnd(one), nil
		}
	}
	return nil, err
}

// noteServiceAddress leaves a gap where the platform may match a block to the Service's address, and that would change the answer.
func (x *explainer) noteServiceAddress(ctx context.Context, from, to *end, asked port, verdict result.Verdict) {
	on := x.Network(ctx).Platform
	if !on.SeesServiceAddresses || to.service == nil || verdict == result.Allowed && !to.isAPIServer {
		return
	}
	address, _ := netip.ParseAddr(to.service.Spec.ClusterIP)
	address = cmp.Or(to.outerAddress, address)
	for _, exposed := range to.service.Spec.Ports {
		if !address.IsValid() || !asked.every() && !asked.matches(exposed.Name, exposed.Port, exposed.Protocol) {
			continue
		}
		service := netpol.Endpoint{IP: address, External: true}
		egress := x.policies.Decide(from.members[0].Endpoint, service, exposed.Port, workload.OrTCP(exposed.Protocol)).Egress
		if verdict == result.Allowed && !egress.Allowed || verdict == result.Denied && egress.Allowed && egress.Rule != nil {
			x.gaps = result.WithNew(x.gaps, result.Gap{
				Message: "on " + on.Name + " an egress rule sees the Service's own address and port, and for those the answer differs",
				Fix:     "For the API server, ask with --to " + contract.APIServer + ".",
			})
		}
	}
}
