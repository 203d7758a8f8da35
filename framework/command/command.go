// Package command is wireproof's command line.
package command

import (
	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/judge"
)

// Suite is a contract, with the specs that hold a subject to it.
type Suite struct {
	Name string
	// Specs declares the specs. Left nil, they are those of any contract.
	Specs func()
	// Contract is the text of a contract of that name. The paths in its "install" start at the working directory.
	// It is empty for the suites that come with wireproof.
	Contract string
}

// Suites are the specs that the program runs.
type Suites struct {
	// BuiltIn must have the environment suite.
	BuiltIn []Suite
	// Contract declares the specs of a user's contract, and General those that apply to any dump.
	Contract, General func()
}

// program is one invocation.
type program struct {
	cli.Program
	catalogue judge.Catalogue
	args      []string
}

// Main runs the command line, and returns the exit status.
func Main(args []string, suites Suites) int {
	p := &program{args: args, catalogue: judge.Catalogue{Contract: suites.Contract, General: suites.General}}
	for _, suite := range suites.BuiltIn {
		p.catalogue.Suites = append(p.catalogue.Suites, judge.Entry(suite))
	}
	root := &cobra.Command{
		Use:   "wireproof",
		Short: "Prove with real traffic that an operator's policies, certificates and conditions behave as specified",
		Long: "wireproof proves with real traffic that an operator's policies, certificates and conditions behave as specified.\n\n" +
			"Exit status: 1 if anything failed; else 3 if set-up failed, anything is inconclusive or nothing was judged; else 0.\n" +
			"Bad usage or input is 2.",
	}
	root.AddCommand(p.run(), p.holdCluster(), p.up(), p.down(), p.exec(), p.list(), p.audit(), p.explain(), p.diff(), p.merge(), p.version(), p.agentImage())
	root.AddCommand(p.learn(), p.policies(), p.github())
	root.AddCommand(&cobra.Command{Use: judge.ProcessCommand, Hidden: true, RunE: func(*cobra.Command, []string) error {
		return judge.ServeProcess(p.catalogue)
	}})
	return p.Execute(root, args)
}
