package command_test

import (
	"fmt"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/command"
)

// A program takes wireproof's own suites from conformance.Suites. Here the environment suite is left empty, to keep the list short.
func ExampleMain() {
	shop := command.Suite{
		Name:     "shop",
		Contract: "{version: 1, name: shop, parties: {till: {deployment: shop/till, restricted: true}, street: {outside: true}}}",
		Specs:    func() { ginkgo.It("SHOP-1 takes payments", ginkgo.Label("required"), func() {}) },
	}
	status := command.Main([]string{"list"}, command.Suites{BuiltIn: []command.Suite{{Name: "environment", Specs: func() {}}, shop}})
	fmt.Println("status", status)
	// Output:
	// SHOP-1 takes payments [shop required]
	// status 0
}
