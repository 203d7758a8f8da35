package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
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
			store, err := cache.Default()
			if err != nil {
				return p.unless(err)
			}
			// Built images bring a kubectl, for a machine that has none.
			if err := os.Setenv("PATH", os.Getenv("PATH")+string(filepath.ListSeparator)+images.KubernetesBin(store)); err != nil {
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
