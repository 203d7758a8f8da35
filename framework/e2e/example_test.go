package e2e_test

import (
	"fmt"
	"os"
	"testing"

	"sigs.k8s.io/e2e-framework/pkg/env"

	"github.com/wireproof/wireproof/framework/conformance"
	"github.com/wireproof/wireproof/framework/e2e"
)

// m is the argument of TestMain.
var m *testing.M

func ExampleStartCluster() {
	os.Exit(env.New().Setup(e2e.StartCluster(conformance.Options{Cluster: "shop"})).Finish(e2e.RemoveCluster()).Run(m))
}

// A test passes the feature to its environment's Test method.
func ExampleFeature() {
	feature := e2e.Feature(conformance.Options{Contract: "contract.yaml"})
	fmt.Println(feature.Name(), feature.Labels())
	// Output: wireproof contract.yaml map[wireproof:[conformance]]
}
