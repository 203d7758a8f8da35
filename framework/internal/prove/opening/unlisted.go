package opening

import (
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
)

// MayOpenNodes says why an opening that seems within the contract may not be: a pod of a class, in a namespace that was not read,
// may be on the host network, and then opens its node. Of a party, in contrast, the contract says where it runs.
func (w World) MayOpenNodes(pod *party.Member, one netpol.Opening, grants []Grant) (why string) {
	if beyondContract(one.IfOnHost, one.Direction, grants).Empty() {
		return ""
	}
	for _, leg := range Legs(pod, slices.Concat(plan.ResolveAll(w.Contract, w.Contract.Allow), plan.Excused(w.Contract))...) {
		unseen := leg.With(one.Unlisted.Intersect(w.withNamespaces(leg.Far)))
		if leg.Direction == one.Direction && !unseen.Intersect(one.Traffic).Empty() {
			return fmt.Sprintf("%s also opens the node of each pod on the host network that it selects, and not every namespace's pods were read", one.Rule)
		}
	}
	return ""
}
