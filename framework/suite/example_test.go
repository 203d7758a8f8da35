package suite_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/suite"
)

// conformance.Declare gives such a spec its cluster.
func ExampleAwait() {
	ginkgo.It("SHOP-2 rolls the till out", ginkgo.Label("required"), suite.Needs(suite.ACluster), func(ctx ginkgo.SpecContext) {
		suite.Await(ctx, "until the till is rolled out", time.Minute, suite.RolledOut("shop/till"))
	})
}

func ExampleAll() {
	isOpen := func(context.Context) error { return nil }
	hasChange := func(context.Context) error { return errors.New("the till has no change") }
	fmt.Println(suite.All(isOpen, hasChange)(context.Background()))
	// Output: the till has no change
}
