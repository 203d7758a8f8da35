package command

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/learn"
	"github.com/wireproof/wireproof/framework/internal/policies"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// learnJob is one call of the command learn.
type learnJob struct {
	learn.Request
	dump        string
	apiVersions []string
	unit        string
	exclude     []string
	output      learn.Output
	options     cluster.Options
}

func (p *program) learn() *cobra.Command {
	job := &learnJob{}
	command := &cobra.Command{
		Use: "learn --manifests PATH [-- COMMAND...]", Short: "Write a contract from an operator's objects, and its traffic while your command runs",
		RunE: func(command *cobra.Command, args []string) error {
			job.Platform = job.options.Platform
			if err := job.output.Check(); err != nil {
				return err
			}
			if command.Flags().Changed("dump") {
				return p.describeDump(command, job, args)
			}
			return p.watchOperator(command, job, args)
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&job.Install.Manifests, "manifests", nil, "the operator: a chart, a kustomization, an OLM bundle, a file or a folder; repeatable")
	flags.StringVarP(&job.Install.Namespace, "namespace", "n", "", "the operator's namespace")
	flags.StringVar((*string)(&job.Install.Operator), "operator", "", "its Deployment, as NAMESPACE/NAME, where others share its namespace")
	flags.StringArrayVar(&job.Images, "image", nil,
		"NAME=IMAGE: replace an image of the manifests by a reference, an archive or a static Linux binary; repeatable")
	flags.StringArrayVar(&job.Install.ValuesFiles, "values", nil, "file of values for a Helm chart; repeatable")
	flags.BoolVar(&job.Install.CertManager, "cert-manager", false, "the operator needs cert-manager")
	flags.StringVar(&job.Contract, "contract", "", `take the name and "install" of this contract, in place of the flags that describe the operator`)
	flags.StringVar(&job.dump, "dump", "", "describe the policies of this dump or these manifests, with no cluster")
	flags.StringVarP(&job.output.File, "output", "o", "", "write the contract to this file (default: standard output)")
	flags.BoolVar(&job.output.Force, "force", false, "replace that file if it exists")
	flags.BoolVar(&job.options.Keep, "keep", false, "keep the cluster afterwards")
	flags.StringVar(&job.options.Kubeconfig, "kubeconfig", "", "watch the operator that is installed in this existing cluster, which needs Hubble")
	apiVersionsFlag(command, &job.apiVersions)
	unitFlags(command, &job.unit, &job.exclude)
	agentFlags(command, &job.options)
	cli.ClusterFlags(command, &job.options)
	command.MarkFlagsOneRequired("manifests", "contract", "kubeconfig", "dump")
	for flag, others := range map[string][]string{
		"contract":     {"manifests", "namespace", "operator", "image", "values", "cert-manager"},
		"api-versions": {"manifests", "contract", "kubeconfig"},
		"unit":         {"manifests", "contract", "kubeconfig"},
		"exclude":      {"manifests", "contract", "kubeconfig"},
		"kubeconfig":   ownClusterFlags,
		"dump":         append([]string{"manifests", "operator", "image", "cert-manager", "contract", "kubeconfig"}, ownClusterFlags...),
	} {
		for _, other := range others {
			command.MarkFlagsMutuallyExclusive(flag, other)
		}
	}
	return command
}

func (p *program) describeDump(command *cobra.Command, job *learnJob, args []string) error {
	if len(args) > 0 {
		return errors.New("with --dump no command is run")
	}
	input := dump.Input{Path: job.dump, Stdin: os.Stdin, Namespace: job.Install.Namespace, Values: job.Install.ValuesFiles}
	input.APIVersions, input.Unit, input.Exclude = job.apiVersions, job.unit, job.exclude
	described, err := job.FromDump(command.Context(), p.catalogue, input, policies.Unmet)
	if err != nil {
		return err
	}
	return p.End(job.output.Save(described, result.StatusPassed, nil))
}

func (p *program) watchOperator(command *cobra.Command, job *learnJob, args []string) (err error) {
	var watch learn.Run
	if watch.Command, err = userCommand(command, args); err != nil {
		return err
	}
	if err := cli.CheckOptions(job.options); err != nil {
		return err
	}
	if err := checkExisting(command, job.options); err != nil {
		return err
	}
	// Roles are the same wherever they are learnt, so a platform that wireproof cannot lay out is only listed.
	if job.options.Kubeconfig == "" && !slices.Contains(addons.Runnable(), job.Platform) {
		job.options.Platform = ""
	}
	job.options.NeedsHubble, job.options.PlaysHosts = true, true
	if watch.Suite, err = job.Subject(p.catalogue, job.options.Kubeconfig != ""); err != nil {
		return err
	}
	if err := job.options.CheckPlatform(watch.Suite); err != nil {
		return err
	}
	dir, err := filepath.Abs(filepath.Dir(job.output.File))
	if err != nil {
		return err
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	ctx, job.options.Interrupt = context.WithCancel(ctx)
	if watch.Cluster, err = cluster.Open(job.options, progress.New(os.Stderr)); err != nil {
		return p.Unless(err)
	}
	learned, status, err := watch.Do(ctx)
	if learned == nil {
		return p.End(status, err)
	}
	learned.Install = watch.Suite.InstallFrom(dir)
	return p.End(job.output.Save(learned, status, err))
}
