package prove

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
)

// Prover judges traffic for one spec.
type Prover struct {
	Contract *contract.Contract
	Reader   client.Reader
	Observer Observer
	Plugin   netpol.Plugin
	// Run is set in a cluster that wireproof did not create.
	Run *kube.Run
	// Hosts has the addresses of each name that our outside host answers to.
	Hosts map[string][]string
	// IsUsersOwn is set for a contract that is not built in. What a dump lacks to show one of its paths is then a gap.
	IsUsersOwn bool
	// Known are the known issues of the spec's requirement.
	Known []contract.KnownIssue
}

// policiesOf reads the policies that bear on some members.
func (p Prover) policiesOf(ctx context.Context, members []*party.Member) (netpol.Policies, error) {
	var namespaces []string
	for _, name := range p.Contract.RestrictedParties() {
		if namespace := party.NamespaceOf(p.Contract.Parties[name]); namespace != "" {
			namespaces = append(namespaces, namespace)
		}
	}
	plugin := p.Plugin
	for _, member := range members {
		if member.IsPod() {
			plugin.Site = plugin.Site.Seeing(member.Endpoint)
		}
		// A dump need hold only the subject's namespaces, and is judged on the subject's policies alone.
		if member.IsPod() && member.Absent == "" && (p.Observer.WhyNoPackets() == "" || p.Contract.Parties[member.Party].Restricted) {
			namespaces = append(namespaces, member.Endpoint.Namespace)
		}
	}
	slices.Sort(namespaces)
	return netpol.Read(ctx, p.Reader, plugin, slices.Compact(namespaces)...)
}

// survey reads all that the arithmetic needs.
func (p Prover) survey(ctx context.Context) (world opening.World, policies netpol.Policies, err error) {
	everyone := p.Contract.Expand(contract.Everyone)
	world.Contract = p.Contract
	if world.Members, err = p.Observer.Members(ctx, everyone); err != nil {
		return world, policies, err
	}
	if world.Members, err = p.Observer.WithOthers(ctx, world.Members); err != nil {
		return world, policies, err
	}
	if world.Namespaces, err = p.namespaces(ctx); err != nil && !kube.IsNotCollected(err) {
		return world, policies, err
	}
	policies, err = p.policiesOf(ctx, world.Members.Of(everyone...))
	return world, policies, err
}

// SweepPorts returns the contract's ports, those that the restricted pods declare or listen on, and their neighbours.
// It also notes each port that a pod listens on and does not declare.
func (p Prover) SweepPorts(ctx context.Context) (ports []contract.Port, notes []string, err error) {
	restricted := p.Contract.RestrictedParties()
	members, err := p.Observer.Members(ctx, restricted)
	if err != nil {
		return nil, nil, err
	}
	for _, member := range members.Of(restricted...) {
		ports = append(ports, member.Reserved...)
		if member.Kind != party.RealPod || member.Absent != "" || member.Unrestrictable() {
			continue
		}
		listening, err := p.Observer.Listening(ctx, member)
		if err != nil {
			return nil, nil, err
		}
		for _, port := range listening {
			ports = append(ports, port)
			if !member.Owns(port) {
				notes = append(notes, member.Name+" also listens on "+port.String()+", which it does not declare")
			}
		}
	}
	return plan.SweepPorts(p.Contract, ports), notes, nil
}
