package checks_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// The specs of a suite, which ask of their operator what any can be asked.
func Example() {
	It("SHOP-1 has its policies, owned by the Shop", Label("objects", "required"), func(ctx SpecContext) {
		shop := suite.Get(ctx, "main", suite.Object("example.com/v1", "Shop", ""))
		suite.Hold(checks.Policies(shop)(ctx))
	})

	It("SHOP-2 restores a deleted policy", Label("lifecycle", "expected", "disruptive"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		health := checks.Health{Running: suite.RolledOut("shop/operator"), Signs: []suite.Check{checks.Certificate("webhook")}}
		health.RestoresDeleted(ctx, []contract.Name{"shop/deny-all"})
	})
}

func ExampleOwnedBy() {
	objects := suite.Decode(`
apiVersion: example.com/v1
kind: Shop
metadata: {name: main, uid: new}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prices
  ownerReferences: [{apiVersion: example.com/v1, kind: Shop, name: main, uid: old}]
`)
	fmt.Println("the ConfigMap", checks.OwnedBy(objects[1], objects[0]))
	// Output: the ConfigMap does not name Shop/main as an owner: it has the owners ["an earlier Shop/main, of UID old"], expected example.com/v1 Shop/main
}
