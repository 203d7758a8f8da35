package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/audit"
	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/explain"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func (p *program) list() *cobra.Command {
	var request judge.Request
	command := &cobra.Command{Use: "list", Short: "List the requirements and their labels", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		request.NoInstall = request.Contract == ""
		selection, err := judge.Select(p.catalogue, request)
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

func inputFlags(command *cobra.Command, input *dump.Input, namespaceIsFor string) {
	input.Stdin = os.Stdin
	command.Flags().StringVarP(&input.Namespace, "namespace", "n", "", "namespace of "+namespaceIsFor+" that have none (default: default)")
	command.Flags().StringArrayVar(&input.Values, "values", nil, "file of values for a Helm chart; repeatable")
	apiVersionsFlag(command, &input.APIVersions)
	unitFlags(command, &input.Unit, &input.Exclude)
}

func (p *program) audit() *cobra.Command {
	var request judge.Request
	var input dump.Input
	var reportDir string
	command := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Judge a repository, a must-gather, manifests, a chart, a kustomization, an OLM bundle or - (standard input), with no cluster",
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkAuditPaths(command, args); err != nil {
				return err
			}
			if len(args) > 0 {
				input.Path, input.MorePaths = args[0], args[1:]
			}
			judged, err := audit.Run(command.Context(), p.catalogue, request, input, cli.Given(command, "focus", "label-filter", "report-dir", "unit"))
			if err != nil {
				return err
			}
			judged.Versions = map[string]string{"wireproof": ownVersion()}
			return p.End(report.Publish(os.Stdout, judged, report.Directory(reportDir)))
		},
	}
	selectionFlags(command, &request)
	strictFlag(command, &request)
	cli.ReportFlag(command, &reportDir)
	inputFlags(command, &input, "the objects")
	askedFlags(command, &request.Asked)
	return command
}

// checkAuditPaths lets a contract's "install" take the place of the paths, and of the flags that say how to read them.
func checkAuditPaths(command *cobra.Command, paths []string) error {
	switch {
	case slices.Contains(paths, ""):
		return errors.New("a path is empty")
	case len(paths) > 0:
		return nil
	case command.Flag("contract").Value.String() == "":
		return errors.New("give a path to audit, or a --contract that installs manifests")
	}
	for _, flag := range []string{"namespace", "values", "unit", "exclude"} {
		if command.Flags().Changed(flag) {
			return fmt.Errorf(`--%s needs a path: with none, the contract's "install" says what is read`, flag)
		}
	}
	return nil
}

func (p *program) explain() *cobra.Command {
	var question explain.Question
	var input dump.Input
	var output string
	command := &cobra.Command{
		Use:   "explain PATH --from NAME [--to NAME] [--port 8080/TCP]",
		Short: "Say why a dump's policies allow or deny a connection, or list all that they allow a workload",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if output != "text" && output != "json" {
				return fmt.Errorf("--output: %q is neither text nor json", output)
			}
			input.Path, question.Namespace = args[0], input.Namespace
			objects, err := input.Read()
			if err != nil {
				return err
			}
			// The answer may rest on a policy that could not be read, so there is none.
			if unreadable := objects.Unreadable(); len(unreadable) > 0 {
				return fmt.Errorf("some input could not be read:\n%s", strings.Join(unreadable, "\n"))
			}
			answer, err := explain.Ask(command.Context(), objects, question)
			if err != nil {
				return err
			}
			if len(answer.Gaps) > 0 {
				p.Status = result.StatusInconclusive
			}
			if output == "text" {
				_, err = fmt.Println(answer)
				return err
			}
			encoder := json.NewEncoder(os.Stdout)
			encoder.SetIndent("", "  ")
			return encoder.Encode(answer)
		},
	}
	flags := command.Flags()
	flags.StringVar(&question.From, "from", "", "the source: an address, or [NAMESPACE/][KIND/]NAME of a pod, workload, Service or node")
	flags.StringVar(&question.To, "to", "", "the target, likewise (default: list all that the source can reach and be reached by)")
	flags.StringVar(&question.Port, "port", "", "the target's port, by number or name (default: every port)")
	flags.StringVarP(&output, "output", "o", "text", "text or json")
	inputFlags(command, &input, "the names and objects")
	askedFlags(command, &question.Asked)
	command.MarkFlagsOneRequired("from", "to")
	return command
}
