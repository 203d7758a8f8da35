package command

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/policies"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/report"
)

// policiesJob is one call of the command policies.
type policiesJob struct {
	request   policies.Request
	prove     bool
	options   cluster.Options
	reportDir string
}

func (p *program) policies() *cobra.Command {
	job := &policiesJob{request: policies.Request{Plugin: netpol.AsDocumented}}
	command := &cobra.Command{
		Use: "policies --contract FILE [--prove [-- COMMAND...]]", Short: "Print the fewest, narrowest NetworkPolicies that meet a contract, and prove them",
		RunE: func(command *cobra.Command, args []string) error {
			job.request.Platform = job.options.Platform
			if job.prove {
				return p.provePolicies(command, job, args)
			}
			for _, flag := range append([]string{"report-dir"}, ownClusterFlags...) {
				if command.Flags().Changed(flag) {
					return fmt.Errorf("--%s needs --prove", flag)
				}
			}
			if len(args) > 0 {
				return errors.New("a command is run only with --prove")
			}
			return p.End(policies.Write(command.Context(), p.catalogue, job.request))
		},
	}
	flags := command.Flags()
	flags.StringVar(&job.request.Contract, "contract", "", "the contract to meet")
	flags.StringVar(&job.request.Suite, "suite", "", "meet the contract of this built-in suite")
	flags.StringVar(&job.request.KnownIssues, "known-issues", "", "file of overrides")
	flags.StringVar(&job.request.Dump, "dump", "", "a dump or manifests that show the workloads and nodes (default: the contract's install.manifests)")
	unitFlags(command, &job.request.Unit, &job.request.Exclude)
	flags.BoolVar(&job.prove, "prove", false, "on our cluster, run the contract and the command under them, and take each rule away")
	flags.BoolVar(&job.options.Keep, "keep", false, "keep the cluster afterwards")
	cli.PluginFlag(command, &job.request.Plugin, "narrow the policies with what this network plugin has: "+netpol.PluginIDs())
	policySetFlag(command, &job.request.Request)
	cli.ClusterFlags(command, &job.options)
	cli.ReportFlag(command, &job.reportDir)
	command.MarkFlagsOneRequired("contract", "suite")
	command.MarkFlagsMutuallyExclusive("contract", "suite")
	command.MarkFlagsMutuallyExclusive("prove", "suite")
	command.MarkFlagsMutuallyExclusive("policy-set", "contract")
	return command
}

func (p *program) provePolicies(command *cobra.Command, job *policiesJob, args []string) error {
	work, err := userCommand(command, args)
	if err != nil {
		return err
	}
	if err := cli.CheckOptions(job.options); err != nil {
		return err
	}
	trial, err := policies.NewTrial(command.Context(), p.catalogue, job.request)
	if err != nil {
		return err
	}
	if err := job.options.CheckPlatform(trial.Selection.Named(trial.Selection.Suite)); err != nil {
		return err
	}
	job.options.PlaysHosts = true
	ctx, stop := cli.Interruptible()
	defer stop()
	if trial.Cluster, err = cluster.Open(job.options, progress.New(os.Stderr)); err != nil {
		return p.Unless(err)
	}
	again := withoutUserCommand(p.args, work)
	trial.Command = work
	trial.Reports = judge.Reports{ReportDir: report.Directory(job.reportDir), Version: ownVersion(), Again: again, Summary: os.Stderr}
	return p.End(trial.Do(ctx))
}
