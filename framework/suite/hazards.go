package suite

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/internal/hazard"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
)

// HazardSpecs declares an advisory for each mistake that any namespace can hold, whatever its contract.
// Each reports every case, with its objects and its fix.
func HazardSpecs() {
	for _, check := range hazard.Checks(func() inventory.Asked { return ginkgorun.Current().Question() }) {
		ginkgo.It(check.ID+" "+check.Title, ginkgo.Label("objects", "advisory"), func(ctx ginkgo.SpecContext) {
			findings, err := check.Find(ctx, Objects(), Now())
			if len(findings) == 0 {
				Must(err)
			}
			Gap(err)
			ginkgorun.Current().Advise(findings...)
		})
	}
}
