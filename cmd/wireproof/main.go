// Command wireproof is an end-to-end conformance suite for Kubernetes operators.
package main

import (
	"os"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/contract"
	"github.com/wireproof/wireproof/suites/environment"
	"github.com/wireproof/wireproof/suites/general"
	"github.com/wireproof/wireproof/suites/kueue"
	"github.com/wireproof/wireproof/suites/maas"
)

func main() {
	os.Exit(command.Main(os.Args[1:], command.Suites{
		BuiltIn: []command.Suite{
			{Name: "environment", Specs: environment.Specs},
			{Name: "kueue", Specs: kueue.Specs},
			{Name: "maas", Specs: maas.Specs},
		},
		Contract: contract.Specs,
		General:  general.Specs,
	}))
}
