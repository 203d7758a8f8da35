package command

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cluster"
)

func (p *program) exec() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "exec -- COMMAND...", Short: "Run kubectl, k9s or a shell against the kept cluster", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := checkName(name); err != nil {
				return err
			}
			kept, err := cluster.Kept(name)
			if err != nil {
				return p.unless(err)
			}
			if err := offerKubectl(); err != nil {
				return p.unless(err)
			}
			path, err := exec.LookPath(args[0])
			if err != nil {
				return err
			}
			environment := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "KUBECONFIG=") })
			// Becoming the command passes its input, signals and exit status through.
			return p.unless(syscall.Exec(path, args, append(environment, "KUBECONFIG="+kept.Kubeconfig())))
		},
	}
	nameFlag(command, &name)
	command.Flags().SetInterspersed(false)
	return command
}
