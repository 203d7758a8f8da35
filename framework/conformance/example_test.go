package conformance_test

import (
	"fmt"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/framework/conformance"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/traffic"
)

// t is the test that an example would be in.
var t *testing.T

func ExampleRun() {
	conformance.Run(t, conformance.Options{Contract: "contract.yaml", Kubeconfig: "kubeconfig", AgentImage: "registry.example/wireproof-agent"})
}

func ExampleDeclare() {
	conformance.Declare(t, conformance.Options{Contract: "contract.yaml"}, shopSpecs)
	ginkgo.RunSpecs(t, "shop")
}

func shopSpecs() {
	ginkgo.It("SHOP-1 takes payments", ginkgo.Label("required"), func(ctx ginkgo.SpecContext) {
		gomega.Expect(traffic.Probe(ctx, traffic.From("customer").To("till").On(contract.TCP(8443)))).To(traffic.BeAsExpected())
	})
}

// A main function passes the result to command.Main, with os.Args[1:].
func ExampleSuites() {
	suites := conformance.Suites(command.Suite{Name: "shop", Specs: shopSpecs, Contract: `
version: 1
name: shop
parties:
  till: {deployment: shop/till, restricted: true}
  customer: {standIn: {namespace: street}}
allow:
  payments: {from: [customer], to: [till], ports: [8443/TCP]}
`})
	for _, suite := range suites.BuiltIn {
		fmt.Println(suite.Name)
	}
	// Output:
	// environment
	// kueue
	// maas
	// shop
}
