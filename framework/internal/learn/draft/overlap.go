package draft

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// noteOverlaps names the pods that a party's selector matches, and that the dump's policies treat otherwise than its template.
// The policy that is written for the party would be theirs too.
func (d *Draft) noteOverlaps(ctx context.Context, in *inventory.Inventory, policies netpol.Policies, parties []*candidate) error {
	neighbours, byRef := map[string][]*workload.Workload{}, map[workload.Ref]*candidate{}
	for _, r := range parties {
		byRef[r.Ref()] = r
		if neighbours[r.Namespace] == nil {
			all, err := workload.List(ctx, in.Reader, r.Namespace)
			if kube.IgnoreNotCollected(err) != nil {
				return err
			}
			neighbours[r.Namespace] = slices.DeleteFunc(all, func(w *workload.Workload) bool { return w.Historical || w.HostNetwork })
		}
	}
	for _, r := range parties {
		for _, other := range neighbours[r.Namespace] {
			theirs := byRef[other.Ref()]
			if theirs == nil {
				theirs = byRef[other.Owner]
			}
			if theirs != nil && isNarrower(theirs, r) {
				continue
			}
			for _, pod := range other.Pods() {
				if pod.NamespaceLabels = r.NamespaceLabels; netpol.Selects(r.Selector, pod.Labels) {
					d.compare(policies, r, other, pod, theirs != nil)
				}
			}
		}
	}
	return nil
}

// isNarrower reports whether one party's selector is another's with more labels. `policies` then tells their pods apart.
func isNarrower(one, other *candidate) bool {
	a, b := one.Selector, other.Selector
	return a != nil && b != nil && len(a.MatchExpressions)+len(b.MatchExpressions) == 0 &&
		!maps.Equal(a.MatchLabels, b.MatchLabels) && labels.ValidatedSetSelector(b.MatchLabels).Matches(labels.Set(a.MatchLabels))
}

// compare lets the party's policy open more to a pod that is not restricted, since the contract says nothing of that one.
func (d *Draft) compare(policies netpol.Policies, r *candidate, other *workload.Workload, pod netpol.Endpoint, isRestricted bool) {
	for _, direction := range netpol.Directions {
		drafted, now := policies.Open(r.Endpoint, direction), policies.Open(pod, direction)
		differing, effect := now.Minus(drafted), "close"
		if differing.Empty() && isRestricted {
			differing, effect = drafted.Minus(now), "open"
		}
		if peers, ports := differing.Describe(); !differing.Empty() {
			d.Lackf("the selector of %s matches a pod of the %s that the policies treat differently, so its policy would %s that pod's %s %s %s on %s",
				r.party, other.Title(), effect, strings.ToLower(string(direction)), netpol.Preposition(direction), peers, ports)
		}
	}
}
