package prove

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/prove/verdict"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Probe judges every selected cell once.
func (p Prover) Probe(ctx context.Context, selections ...plan.Selection) (Result, error) {
	parties := plan.Parties(p.Contract, selections...)
	members, err := p.Observer.Members(ctx, parties)
	if err != nil {
		return Result{}, err
	}
	// Most probes need no policy read: every cell has its drop or its answer.
	policies := sync.OnceValues(func() (netpol.Policies, error) { return p.policiesOf(ctx, members.Of(parties...)) })
	return p.judge(ctx, plan.Cells(p.Contract, members, selections...), policies)
}

func (p Prover) judge(ctx context.Context, planned []plan.Cell, read func() (netpol.Policies, error)) (Result, error) {
	if p.Observer.WhyNoPackets() != "" {
		// A Service changes nothing that can be computed.
		planned = slices.DeleteFunc(planned, func(cell plan.Cell) bool { return cell.Service != nil })
	}
	planned = p.inServedFamilies(ctx, planned)
	judged, err := p.observeEnforced(ctx, planned, read)
	if err != nil {
		return Result{}, err
	}
	for i, one := range planned {
		cell := judged.Cells[i]
		judged.describe(one.From, one.To[0])
		switch limit, reason := plan.WhyNotTried(one.From, one.To[0]); {
		case reason != "" && limit == "":
			cell.Verdict = result.Inconclusive
		case reason != "":
			cell.Passes = limit == result.BeyondPolicy
		case cell.Limit == "" && (cell.Verdict == "" || cell.Surprising() || verdict.NeedsCorroboration(cell)):
			policies, err := read()
			if err != nil {
				return Result{}, err
			}
			cell = p.amongOthers(cell, p.withPolicies(cell, one, policies), one, policies)
			cell = p.unlessLabelsAreUnknown(ctx, cell, one, policies)
		}
		if p.Observer.WhyNoPackets() == "" && isOpen(cell) && cell.Verdict == result.Allowed && cell.Proof == result.Computed {
			cell.Limit = result.NoPacket
			if one.OfTemplate() {
				cell.Limit = result.NoPod
			}
		}
		if isOpen(cell) && cell.Verdict == result.Denied {
			cell.Reason = prose.Join("; ", cell.Reason, p.need(one))
		}
		if cell.Surprising() || cell.Verdict == result.Inconclusive {
			cell.Known = p.acceptance(one, cell)
		}
		if cell.Proof == result.ConfirmedTimeout && judged.Warnings == nil {
			for _, cause := range p.Observer.Outages() {
				judged.Warnings = append(judged.Warnings, "denials rest on two timeouts and the policies' agreement, since "+cause)
			}
		}
		judged.Cells[i] = cell
	}
	judged.Untried = untried(planned, judged.Cells)
	return judged, nil
}

// inServedFamilies leaves out the cells between dual-stack pods through an address that a single-stack Service does not have.
func (p Prover) inServedFamilies(ctx context.Context, planned []plan.Cell) []plan.Cell {
	var services workload.Memo[corev1.Service]
	return slices.DeleteFunc(planned, func(cell plan.Cell) bool {
		if cell.Service == nil || len(netpol.SharedFamilies(cell.From.Endpoint, cell.To[0].Endpoint)) < 2 {
			return false
		}
		// A Service that cannot be read keeps its cells, and their probes say why.
		service, _ := services.Get(string(cell.Service.Name), func() (service corev1.Service, err error) {
			err = p.Reader.Get(ctx, cell.Service.Name.Key(), &service)
			return service, err
		})
		served := service.Spec.IPFamilies
		return len(served) > 0 && !slices.Contains(served, cell.From.Endpoint.Family())
	})
}

// withPolicies computes a verdict that was not observed, corroborates a weak one, and explains a surprise.
func (p Prover) withPolicies(cell result.Cell, planned plan.Cell, policies netpol.Policies) result.Cell {
	if cell.Verdict == "" {
		planned = p.asCalled(planned, policies)
	}
	decision := decide(policies, planned)
	switch {
	case cell.Expected == result.Unjudged:
		cell.Passes, cell.Rule = decision.Allowed, allowingRule(decision)
		return cell
	case cell.Verdict == "":
		cell = computed(cell, planned, policies, decision)
	case cell.Verdict == result.Allowed && isCutOffBehindDNSProxy(planned, policies, decision):
		cell.Limit = result.DNSProxy
		cell = computed(cell, planned, policies, decision)
	case verdict.NeedsCorroboration(cell):
		cell = verdict.Corroborate(cell, planned, decision)
	}
	if !cell.Surprising() || cell.Verdict == result.NotListening {
		return cell
	}
	cell.Reason, cell.Rule = decision.String(), allowingRule(decision)
	if decision.Allowed != (cell.Verdict == result.Allowed) {
		cell.Reason, cell.Rule = "no policy accounts for this; by them it is "+decision.String(), nil
	}
	if planned.From.Unrestrictable() || planned.To[0].Unrestrictable() {
		cell.Reason = "the restricted pod is on the host network, where no policy applies; " + cell.Reason
	}
	return cell
}

// isCutOffBehindDNSProxy reports whether the target denies a TCP connection that the source hands to Cilium's DNS proxy.
// The proxy accepts it before it asks the target, so an answer shows nothing.
func isCutOffBehindDNSProxy(cell plan.Cell, policies netpol.Policies, decision netpol.Decision) bool {
	return cell.Port.Protocol == corev1.ProtocolTCP && decision.Egress.Allowed && !decision.Ingress.Allowed &&
		policies.ThroughDNSProxy(cell.From.Endpoint).Contains(cell.To[0].Endpoint, cell.Port.Number, cell.Port.Protocol)
}

func decide(policies netpol.Policies, cell plan.Cell) netpol.Decision {
	return policies.Decide(cell.From.Endpoint, cell.To[0].Endpoint, cell.Port.Number, cell.Port.Protocol)
}

func allowingRule(decision netpol.Decision) *result.Rule {
	if !decision.Allowed {
		return nil
	}
	return cmp.Or(decision.Ingress.Rule, decision.Egress.Rule)
}

func computed(cell result.Cell, planned plan.Cell, policies netpol.Policies, decision netpol.Decision) result.Cell {
	switch unplaced := turnsOnAddress(planned, policies); {
	case len(decision.Unread) > 0:
		cell.Verdict, cell.Reason = result.Inconclusive, decision.Unread[0].String()
	case decision.Allowed && decision.Doubt != "" && cell.Expected == result.Open:
		cell.Verdict, cell.Reason = result.Inconclusive, decision.Doubt
	case decision.Allowed:
		cell.Verdict, cell.Proof = result.Allowed, result.Computed
	case unplaced && cell.Expected == result.Open:
		cell.Verdict = result.Inconclusive
		cell.Reason = "a rule opens this port to some addresses, and the dump gives none for this peer: give the block a class"
	case unplaced:
		cell.Expected, cell.Limit = result.Unjudged, result.NotCollected
		cell.Reason = "the dump gives this peer no address, so the rule's block is judged as a set"
	default:
		cell.Verdict, cell.Proof = result.Denied, result.Computed
	}
	return cell
}

// turnsOnAddress reports whether the peer is a node or host with no known address, and some such are let through.
func turnsOnAddress(cell plan.Cell, policies netpol.Policies) bool {
	pod, peer, direction := cell.From, cell.To[0], networkingv1.PolicyTypeEgress
	if !pod.IsPod() {
		pod, peer, direction = peer, pod, networkingv1.PolicyTypeIngress
	}
	if !pod.IsPod() || peer.IsPod() || peer.Endpoint.IP.IsValid() {
		return false
	}
	peers := netpol.Outside()
	if peer.Kind == party.Node {
		peers = netpol.Nodes(peer.Endpoint.APIServer)
	}
	return !policies.Open(pod.Endpoint, direction).Intersect(netpol.Between(peers.Over(peer.Endpoint.Family()), opening.PortSet(cell.Port))).Empty()
}

// untried finds a path that the cells were to show open, and of which none was judged. Its near misses say nothing of it.
func untried(planned []plan.Cell, cells []result.Cell) *Untried {
	judged := map[string]bool{}
	for i, cell := range cells {
		if planned[i].Allowance != "" && cell.Verdict != "" && cell.Limit != result.NoPod {
			judged[planned[i].Allowance] = true
		}
	}
	var found *Untried
	for i, cell := range cells {
		switch path := planned[i].Allowance; {
		case path == "" || judged[path]:
		case cell.Limit == result.AbsentParty:
			return &Untried{Limit: cell.Limit, Reason: cell.Reason}
		case len(judged) == 0:
			found = &Untried{Reason: "no cell of the path " + path + " could be tried: " + cmp.Or(cell.Reason, string(cell.Limit))}
		}
	}
	return found
}
