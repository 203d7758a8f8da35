package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

const shortestDeadline, longestDeadline = 30 * time.Second, 24 * time.Hour

// ownClusterFlags mean nothing without a cluster of wireproof's own.
var ownClusterFlags = []string{"keep", "name", "images", "engine", "mirror", "node-image", "ip-family"}

func selectionFlags(command *cobra.Command, request *judge.Request) {
	flags := command.Flags()
	flags.StringVar(&request.Filter.Labels, "label-filter", "", "select specs by label, such as 'kueue && !disruptive'")
	flags.StringArrayVar(&request.Filter.Focus, "focus", nil, "select specs by requirement ID or regular expression; repeatable")
	flags.StringVar(&request.Suite, "suite", "", "select one suite")
	flags.StringVar(&request.Contract, "contract", "", "judge by this contract, in place of the built-in ones")
	flags.StringVar(&request.KnownIssues, "known-issues", "", "file of accepted failures and of overrides")
	policySetFlag(command, request)
	command.MarkFlagsMutuallyExclusive("suite", "contract")
	command.MarkFlagsMutuallyExclusive("policy-set", "contract")
}

// askedFlags are for a command that reads a dump.
func askedFlags(command *cobra.Command, asked *inventory.Asked) {
	cli.PlatformFlag(command, &asked.Platform, "the one that the input shows")
	cli.PluginFlag(command, &asked.Plugin, readAsPlugin+" (default: the one that the input shows, or the platform's, or documented)")
	cli.FamilyFlag(command, &asked.Stack, "those that the input shows, or ipv4")
}

func apiVersionsFlag(command *cobra.Command, apis *[]string) {
	command.Flags().StringSliceVar(apis, "api-versions", nil, "the APIs beside Kubernetes' own that a Helm chart is told of, as GROUP/VERSION[/KIND]")
}

func unitFlags(command *cobra.Command, unit *string, exclude *[]string) {
	command.Flags().StringVar(unit, "unit", "", "of an input's charts, overlays and variants, the one to read, by the name that audit gives it")
	command.Flags().StringArrayVar(exclude, "exclude", nil, "leave out the files and folders with this name, path or pattern; repeatable")
}

var readAsPlugin = "read policies as this network plugin does: " + netpol.PluginIDs()

func strictFlag(command *cobra.Command, request *judge.Request) {
	command.Flags().BoolVar(&request.Strict, "strict", false, "fail on advisory findings too")
}

// agentFlags go with --kubeconfig, which must be there already.
func agentFlags(command *cobra.Command, options *cluster.Options) {
	flags := command.Flags()
	flags.StringVar(&options.AgentImage, "agent-image", "", "with --kubeconfig: where that cluster can pull the agent from")
	flags.StringVar((*string)(&options.AgentPullSecret), "agent-pull-secret", "", "with --kubeconfig: NAMESPACE/NAME of the Secret that pulls the agent")
	contextFlag(command, options)
	flags.DurationVar(&options.Deadline, "deadline", cluster.DefaultDeadline,
		"with --kubeconfig: when the run ends and all that it made goes, even if it was killed")
	command.MarkFlagsRequiredTogether("kubeconfig", "agent-image")
}

func contextFlag(command *cobra.Command, options *cluster.Options) {
	command.Flags().StringVar(&options.Context, "context", "", "with --kubeconfig: a context of that file (default: its current one)")
}

func policySetFlag(command *cobra.Command, request *judge.Request) {
	command.Flags().StringVar(&request.PolicySet, "policy-set", "", "the kueue suite's policies: specified (the default), or fixed, which needs no bridge")
}

func namespacesFlag(command *cobra.Command, namespaces *[]string) {
	command.Flags().StringSliceVar(namespaces, "namespaces", nil, "with --kubeconfig: keep to these namespaces, with no right elsewhere and no privileged pod")
}

// checkExisting refuses an empty value, as an unset variable gives: the command would then go for more, or for another cluster.
func checkExisting(command *cobra.Command, options cluster.Options) error {
	given := command.Flags().Changed
	if options.Kubeconfig == "" {
		if given("kubeconfig") {
			return errors.New("--kubeconfig: no file is named")
		}
		for _, flag := range []string{"namespaces", "deadline", "dry-run", "context", "agent-pull-secret"} {
			if given(flag) {
				return fmt.Errorf("--%s needs --kubeconfig", flag)
			}
		}
		return nil
	}
	if given("context") && options.Context == "" {
		return errors.New("--context: none is named")
	}
	if given("agent-pull-secret") {
		namespace, name, _ := strings.Cut(string(options.AgentPullSecret), "/")
		if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("--agent-pull-secret: %q is not NAMESPACE/NAME", options.AgentPullSecret)
		}
		if given("namespaces") && !slices.Contains(options.Namespaces, namespace) {
			return fmt.Errorf("--agent-pull-secret: the namespace %s is not among those of --namespaces", namespace)
		}
	}
	if given("namespaces") && len(options.Namespaces) == 0 {
		return errors.New("--namespaces: none is named")
	}
	for _, name := range options.Namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("--namespaces: %q is not the name of a namespace", name)
		}
	}
	if options.Deadline < shortestDeadline || options.Deadline > longestDeadline {
		return fmt.Errorf("--deadline: %s is not from %s to %s", options.Deadline, shortestDeadline, longestDeadline)
	}
	if _, err := (kube.Access{Kubeconfig: options.Kubeconfig, Context: options.Context}).Connect(); err != nil {
		return fmt.Errorf("--kubeconfig: %w", err)
	}
	return nil
}
