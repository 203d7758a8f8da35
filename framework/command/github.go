package command

import (
	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/action"
	"github.com/wireproof/wireproof/framework/internal/cli"
)

func (p *program) github() *cobra.Command {
	var inputs action.Inputs
	command := &cobra.Command{
		Use:   "github",
		Short: "In GitHub Actions: judge each platform, and write the job's summary, annotations and outputs",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			verbs := action.Verbs{Run: p.run().Flags(), Audit: p.audit().Flags()}
			verbs.Run.AddFlagSet(command.InheritedFlags())
			verbs.Audit.AddFlagSet(command.InheritedFlags())
			ctx, stop := cli.Interruptible()
			defer stop()
			return p.End(action.Do(ctx, inputs, verbs))
		},
	}
	flags := command.Flags()
	flags.StringVar(&inputs.Contract, "contract", "", "the contract to judge by")
	flags.StringVar(&inputs.Chart, "chart", "", "a chart or other manifests to audit, with no cluster")
	flags.StringVar(&inputs.Platforms, "platforms", "", "the platforms to judge one by one, separated by spaces or commas")
	flags.StringVar(&inputs.Args, "args", "", "further flags of run and audit, as one text")
	return command
}
