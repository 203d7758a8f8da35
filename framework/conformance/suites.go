package conformance

import (
	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/framework/internal/judge/library"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/suites/contract"
	"github.com/wireproof/wireproof/suites/environment"
	"github.com/wireproof/wireproof/suites/kueue"
	"github.com/wireproof/wireproof/suites/maas"
)

// Suites returns the suites that come with wireproof, and any more, for command.Main.
func Suites(more ...command.Suite) command.Suites {
	return command.Suites{
		BuiltIn: append([]command.Suite{
			{Name: "environment", Specs: environment.Specs},
			{Name: "kueue", Specs: kueue.Specs},
			{Name: "maas", Specs: maas.Specs},
		}, more...),
		Contract: contract.Specs,
		General:  suite.HazardSpecs,
	}
}

// This runs before the importer's own initialisation, so a test binary that was started again runs none of its tests.
func init() {
	library.TakeOver(func(args []string) int { return command.Main(args, Suites()) })
}
