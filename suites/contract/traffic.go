package contract

import (
	"cmp"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/traffic"
)

func trafficSpecs(of *contract.Contract) {
	for _, name := range slices.Sorted(maps.Keys(of.Allow)) {
		path := of.Allow[name]
		It(cmp.Or(path.ID, "C-NET-1")+" allows "+name+", and denies its near misses",
			Label("traffic", "required"), roleLabels(of, path), func(ctx SpecContext) {
				Expect(traffic.Allowance(ctx, name)).To(traffic.BeAsExpected())
			})
	}

	if len(of.RestrictedParties()) > 0 {
		It("C-NET-2 denies all else, both ways, over TCP and UDP", Label("traffic", "required"), func(ctx SpecContext) {
			checks.DeniesAllElse(ctx)
		})
	}
}

func podSpecs(of *contract.Contract) {
	restricted := of.RestrictedParties()
	if slices.ContainsFunc(restricted, func(name string) bool { return !of.Parties[name].KeepsPods() }) {
		It("C-POD-1 is judged on its real pods, where it has any", Label("objects", "required"), func(ctx SpecContext) {
			checks.JudgesRealPods(ctx)
		})
	}
	if len(restricted) > 0 {
		It("C-POD-2 has a party or a policy for each of its workloads", Label("objects", "advisory"), func(ctx SpecContext) {
			checks.AdviseOfUnlistedPods(ctx)
		})
	}
}

// roleLabels marks the paths to and from the built-in parties. They are tried even if the subject never comes to work.
func roleLabels(of *contract.Contract, path contract.Path) (labels Labels) {
	if slices.ContainsFunc(of.Expand(path.To...), of.IsRole) {
		labels = append(labels, "to-role")
	}
	if slices.ContainsFunc(of.Expand(path.From...), of.IsRole) {
		labels = append(labels, "from-role")
	}
	return labels
}

func platformSpecs(of *contract.Contract) {
	for _, on := range of.Listed() {
		id := string(on.ID)
		if of.Lists(on.ID) {
			It("C-PLAT-1 holds on "+id+", as computed from the policies", Label("platforms", "required"), func(ctx SpecContext) {
				checks.HoldsOn(ctx, id)
			})
		}
	}
}
