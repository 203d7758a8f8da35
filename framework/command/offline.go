package command

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/offline/dump"
	"github.com/wireproof/wireproof/framework/internal/offline/explain"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/run"
)

func (p *program) list() *cobra.Command {
	var request run.Request
	command := &cobra.Command{Use: "list", Short: "List the requirements and their labels", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		request.NoInstall = request.Contract == ""
		selection, err := run.Select(p.catalogue, request)
		if err != nil {
			return err
		}
		for _, spec := range selection.Specs {
			fmt.Printf("%s [%s]\n", spec.Name, strings.Join(spec.Labels, " "))
		}
		return nil
	}}
	selectionFlags(command, &request)
	return command
}

func (p *program) audit() *cobra.Command {
	var request run.Request
	var reportDir string
	command := &cobra.Command{
		Use: "audit PATH", Short: "Judge a must-gather, a folder of manifests, a file or - (standard input), with no cluster", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			audit, err := run.Audit(command.Context(), p.catalogue, request, args[0], os.Stdin)
			if err != nil {
				return err
			}
			audit.Versions = map[string]string{"wireproof": ownVersion()}
			return p.end(run.Publish(audit, report.Directory(reportDir)))
		},
	}
	selectionFlags(command, &request)
	strictFlag(command, &request)
	reportFlag(command, &reportDir)
	return command
}

func (p *program) explain() *cobra.Command {
	var from, to, portText string
	command := &cobra.Command{
		Use: "explain PATH --from NS/NAME --to NS/NAME --port 8080/TCP", Short: "Say why a dump's policies allow or deny one connection", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			port, err := contract.ParsePort(portText)
			if err != nil {
				return fmt.Errorf("--port: %w", err)
			}
			objects, err := dump.Read(args[0], os.Stdin)
			if err != nil {
				return err
			}
			// The answer may rest on a policy that could not be read, so there is none.
			if unreadable := objects.Unreadable(); len(unreadable) > 0 {
				return fmt.Errorf("some input could not be read:\n%s", strings.Join(unreadable, "\n"))
			}
			answer, err := explain.Connection(command.Context(), objects, from, to, port.Number, port.Protocol)
			if err == nil {
				fmt.Println(answer)
			}
			return err
		},
	}
	command.Flags().StringVar(&from, "from", "", "the source: NAMESPACE/NAME of a pod or workload")
	command.Flags().StringVar(&to, "to", "", "the target, likewise")
	command.Flags().StringVar(&portText, "port", "", "the target's port")
	for _, name := range []string{"from", "to", "port"} {
		_ = command.MarkFlagRequired(name)
	}
	return command
}
