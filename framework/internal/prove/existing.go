package prove

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// amongOthers keeps what belongs to the owner of an existing cluster from counting against the subject.
// It takes a cell as it was seen, and as the policies then left it.
func (p Prover) amongOthers(seen, cell result.Cell, planned plan.Cell, policies netpol.Policies) result.Cell {
	if p.Run == nil {
		return cell
	}
	decision := decide(policies, planned)
	// bySubject and byPeer say whether the policies of the subject's namespaces, and those of others, let it through.
	bySubject, byPeer := true, true
	for end, allowed := range map[*party.Member]bool{planned.From: decision.Egress.Allowed, planned.To[0]: decision.Ingress.Allowed} {
		if p.isSubjects(end.Endpoint.Namespace) || p.Contract.Parties[end.Party].Restricted {
			bySubject = bySubject && allowed
		} else {
			byPeer = byPeer && allowed
		}
	}
	wasStopped := seen.Verdict == result.Denied || seen.Proof == result.PeersDrop
	switch {
	case cell.Verdict == result.Denied && cell.Expected == result.Closed:
	case wasStopped && !byPeer && bySubject == (cell.Expected == result.Open) && len(decision.Unread) == 0:
		cell.Expected, cell.Verdict, cell.Proof, cell.Limit = result.Unjudged, "", "", result.PeersPolicy
		cell.Reason = "the peer's own policy stops it: " + decision.String()
	case p.Run.Confined() && cell.Surprising() && cell.Verdict == result.Allowed && !decision.Allowed:
		cell.Verdict, cell.Proof = result.Inconclusive, ""
		cell.Reason = "it got through, and with --namespaces neither the cluster's own policies nor its enforcement are checked: " + cell.Reason
	}
	return cell
}

func (p Prover) isSubjects(namespace string) bool {
	return namespace != "" && (namespace == p.Contract.Install.Operator.Key().Namespace ||
		slices.ContainsFunc(p.Contract.RestrictedParties(), func(name string) bool { return party.NamespaceOf(p.Contract.Parties[name]) == namespace }))
}

// namespaces returns all that can be read.
func (p Prover) namespaces(ctx context.Context) ([]corev1.Namespace, error) {
	if !p.Run.Confined() {
		var list corev1.NamespaceList
		err := p.Reader.List(ctx, &list)
		return list.Items, err
	}
	all := make([]corev1.Namespace, len(p.Run.Namespaces))
	for i, name := range p.Run.Namespaces {
		if err := p.Reader.Get(ctx, client.ObjectKey{Name: name}, &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// unseenNamespaces returns what a confined run cannot decide: a rule may name a namespace which has the labels that a path asks for.
func (p Prover) unseenNamespaces(pod *party.Member) (grants []opening.Grant) {
	if !p.Run.Confined() {
		return nil
	}
	others := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: p.Run.Namespaces},
	}}
	for _, leg := range opening.Legs(pod, slices.Concat(plan.ResolveAll(p.Contract, p.Contract.Allow), plan.Excused(p.Contract))...) {
		var peers netpol.Peers
		for _, class := range leg.Far.Classes {
			if class.Namespaces != nil {
				peers = peers.Union(netpol.Pods(others, class.Pods))
			}
		}
		for _, name := range leg.Far.Parties {
			if standIn := p.Contract.Parties[name].StandIn; standIn != nil && len(standIn.NamespaceLabels) > 0 {
				peers = peers.Union(netpol.Pods(others, &metav1.LabelSelector{MatchLabels: standIn.Labels}))
			}
		}
		grants = append(grants, opening.Grant{
			Direction: leg.Direction, Traffic: leg.With(peers), Standing: result.Undecided, Path: leg.Name,
			Reason: "these namespaces may have the labels that the path asks for, and are outside --namespaces",
		})
	}
	return grants
}
