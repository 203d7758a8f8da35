package prove

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// unlessLabelsAreUnknown takes back a computed denial of a path, if labels that a dump does not show would lift it.
func (p Prover) unlessLabelsAreUnknown(ctx context.Context, cell result.Cell, planned plan.Cell, policies netpol.Policies) result.Cell {
	if cell.Expected != result.Open || cell.Verdict != result.Denied || p.Observer.WhyNoPackets() == "" {
		return cell
	}
	planned = p.asCalled(planned, policies)
	from, to := planned.From.Endpoint, planned.To[0].Endpoint
	decide := func(from, to netpol.Endpoint) netpol.Decision {
		return policies.Decide(from, to, planned.Port.Number, planned.Port.Protocol)
	}
	leaves := func(to netpol.Endpoint) bool { return decide(from, to).Egress.Allowed }
	enters := func(from netpol.Endpoint) bool { return decide(from, to).Ingress.Allowed }
	if !slices.ContainsFunc(p.labelledAsAsked(ctx, to, from), leaves) || !slices.ContainsFunc(p.labelledAsAsked(ctx, from, to), enters) {
		return cell
	}
	unknown := from.Namespace
	if !leaves(to) {
		unknown = to.Namespace
	}
	cell.Verdict, cell.Proof, cell.Rule = result.Inconclusive, "", nil
	cell.Reason = "this rests on the labels of the namespace " + unknown + ": add its Namespace object to the input"
	if !p.IsUsersOwn {
		cell.Verdict, cell.Expected, cell.Limit = "", result.Unjudged, result.NotCollected
	}
	return cell
}

// labelledAsAsked returns a peer as it is and, if its namespace's labels are unknown, with each set that the policies beside a pod ask for.
func (p Prover) labelledAsAsked(ctx context.Context, peer, pod netpol.Endpoint) []netpol.Endpoint {
	all := []netpol.Endpoint{peer}
	if pod.Namespace == "" || !p.lacksLabelsOf(ctx, peer.Namespace) {
		return all
	}
	// They have been read before.
	var beside networkingv1.NetworkPolicyList
	_ = p.Reader.List(ctx, &beside, client.InNamespace(pod.Namespace))
	for i := range beside.Items {
		for _, rule := range netpol.Rules(&beside.Items[i].Spec) {
			for _, asked := range rule.Peers {
				if asked.NamespaceSelector != nil {
					labelled := peer
					labelled.NamespaceLabels = labels.Merge(labelsFor(asked.NamespaceSelector), peer.NamespaceLabels)
					all = append(all, labelled)
				}
			}
		}
	}
	return all
}

// lacksLabelsOf is false of a namespace with only stand-ins, whose labels the contract gives.
func (p Prover) lacksLabelsOf(ctx context.Context, namespace string) bool {
	hasRealPods := func(one contract.Party) bool { return one.StandIn == nil && party.NamespaceOf(one) == namespace }
	return namespace != "" && slices.ContainsFunc(slices.Collect(maps.Values(p.Contract.Parties)), hasRealPods) &&
		kube.IsNotCollected(p.Reader.Get(ctx, client.ObjectKey{Name: namespace}, &corev1.Namespace{}))
}

// labelsFor returns labels that a selector matches, but for the name, which a namespace does not choose.
func labelsFor(selector *metav1.LabelSelector) labels.Set {
	wanted := labels.Merge(selector.MatchLabels, nil)
	for _, term := range selector.MatchExpressions {
		if term.Operator == metav1.LabelSelectorOpIn || term.Operator == metav1.LabelSelectorOpExists {
			wanted[term.Key] = slices.Concat(term.Values, []string{wanted[term.Key]})[0]
		}
	}
	delete(wanted, corev1.LabelMetadataName)
	return wanted
}
