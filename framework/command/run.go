package command

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/library"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/run"
)

// notRepeated are the flags that the command which repeats one spec leaves out. It names the subject by its own paths.
var notRepeated = []string{
	"focus", "label-filter", "report-dir", "suite", "seed", "shard", "durations", "keep", "deadline", "operator-image", "operand-image", "manifests",
}

// clusterJob is what run and up share.
type clusterJob struct {
	options   cluster.Options
	request   judge.Request
	run       run.Run
	reportDir string
	dryRun    bool
}

func (p *program) clusterCommand(use, short string, job *clusterJob) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) (err error) {
		if err := cli.CheckOptions(job.options); err != nil {
			return err
		}
		if err := checkExisting(command, job.options); err != nil {
			return err
		}
		whole := job.run
		whole.Judge = &judge.Judge{AsShipped: true}
		job.request.NoInstall = job.options.Kubeconfig != ""
		job.request.Asked.Platform = job.options.Platform
		if whole.Selection, err = judge.Select(p.catalogue, job.request); err != nil {
			return err
		}
		if err := job.options.CheckPlatform(whole.Selection.Suites...); err != nil {
			return err
		}
		ctx, stop := cli.Interruptible()
		defer stop()
		ctx, job.options.Interrupt = context.WithCancel(ctx)
		job.options.Disruptive = whole.Disruptive
		if job.dryRun {
			return p.End(whole.DryRun(ctx, cluster.OpenExisting(job.options, progress.New(os.Stdout)), os.Stdout))
		}
		if whole.Cluster, err = cluster.Open(job.options, progress.New(os.Stdout)); err != nil {
			return p.Unless(err)
		}
		whole.Reports = judge.Reports{ReportDir: report.Directory(job.reportDir), Version: ownVersion(), Flags: cli.Given(command, notRepeated...)}
		return p.End(whole.Do(ctx))
	}}
	cli.ClusterFlags(command, &job.options)
	selectionFlags(command, &job.request)
	flags := command.Flags()
	flags.StringVar(&job.request.Image, "operator-image", "", "your operator: an image reference, an image archive or a static Linux binary")
	flags.StringVar(&job.request.OperandImage, "operand-image", "", "the operand, in the same forms; it goes in RELATED_IMAGE_OPERAND_IMAGE")
	flags.StringArrayVar(&job.request.Manifests, "manifests", nil,
		"your operator's manifests: a chart, a kustomization, an OLM bundle, a file or a folder; repeatable")
	cli.ReportFlag(command, &job.reportDir)
	return command
}

func (p *program) run() *cobra.Command {
	job := &clusterJob{}
	command := p.judgingCommand("run", "Run the suites on the kept cluster, or on a new one that is then removed", job)
	flags := command.Flags()
	flags.StringVar(&job.request.Shard, "shard", "", "run only part I of N, as in 1/3; 'wireproof merge' joins the reports")
	flags.StringVar(&job.request.Durations, "durations", "", "with --shard: an earlier report, whose times divide the specs")
	flags.BoolVar(&job.dryRun, "dry-run", false, "with --kubeconfig: check the rights, list what a run would create and touch, and change nothing")
	return command
}

func (p *program) holdCluster() *cobra.Command {
	command := p.judgingCommand(library.HoldCommand, "", &clusterJob{run: run.Run{OnReady: library.HoldForParent}})
	command.Hidden = true
	return command
}

func (p *program) judgingCommand(use, short string, job *clusterJob) *cobra.Command {
	command := p.clusterCommand(use, short, job)
	strictFlag(command, &job.request)
	cli.PluginFlag(command, &job.request.Asked.Plugin, readAsPlugin+" (default: the one that is detected)")
	flags := command.Flags()
	flags.BoolVar(&job.options.Keep, "keep", false, "keep the cluster afterwards")
	flags.Int64Var(&job.request.Filter.Seed, "seed", 0, "shuffle the specs that run in a row with this seed")
	flags.StringVar(&job.options.Kubeconfig, "kubeconfig", "", "judge the operator that is installed in this existing cluster")
	agentFlags(command, &job.options)
	flags.BoolVar(&job.run.Disruptive, "disruptive", false, "with --kubeconfig: also run the specs that change the subject")
	namespacesFlag(command, &job.options.Namespaces)
	for _, other := range append([]string{"operator-image", "operand-image", "manifests"}, ownClusterFlags...) {
		command.MarkFlagsMutuallyExclusive("kubeconfig", other)
	}
	return command
}

func (p *program) up() *cobra.Command {
	return p.clusterCommand("up", "Start a kept cluster with everything installed, for fast runs",
		&clusterJob{options: cluster.Options{Keep: true}, run: run.Run{SetUpOnly: true}})
}

func (p *program) down() *cobra.Command {
	options := cluster.Options{Deadline: cluster.DefaultDeadline}
	command := &cobra.Command{Use: "down", Short: "Remove the kept cluster, or what a killed run left", Args: cobra.NoArgs}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := errors.Join(cli.CheckName(options.Name), checkExisting(command, options)); err != nil {
			return err
		}
		ctx, stop := cli.Interruptible()
		defer stop()
		if options.Kubeconfig != "" {
			ctx, options.Interrupt = context.WithCancel(ctx)
			return p.Unless(cluster.OpenExisting(options, progress.New(os.Stdout)).RemoveLeftovers(ctx))
		}
		held, err := cluster.OpenOwn(options, progress.New(os.Stdout))
		if err != nil {
			return p.Unless(err)
		}
		if held.Kind.State == nil {
			fmt.Printf("there is no cluster %q\n", options.Name)
			return nil
		}
		return p.Unless(held.Remove(ctx))
	}
	cli.NameFlag(command, &options.Name)
	cli.TimeoutFlag(command)
	command.Flags().StringVar(&options.Kubeconfig, "kubeconfig", "", "remove what dead runs left in this existing cluster, and nothing else")
	contextFlag(command, &options)
	namespacesFlag(command, &options.Namespaces)
	command.MarkFlagsMutuallyExclusive("kubeconfig", "name")
	return command
}
