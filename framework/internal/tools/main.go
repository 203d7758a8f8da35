// Command wireproof-dev holds the tools of wireproof's own developers. The Makefile runs it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/framework/conformance"
	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
	"github.com/wireproof/wireproof/framework/internal/text/textfile"
	"github.com/wireproof/wireproof/framework/internal/tools/bench"
	"github.com/wireproof/wireproof/framework/internal/tools/bench/sslscan"
	"github.com/wireproof/wireproof/framework/internal/tools/faults"
	"github.com/wireproof/wireproof/framework/internal/tools/release"
)

type program struct{ cli.Program }

func main() {
	p, args := &program{}, os.Args[1:]
	root := &cobra.Command{Use: "wireproof-dev", Short: "Test, time and pack wireproof itself"}
	root.AddCommand(p.faults(), p.bench(), p.dist())
	if _, _, err := root.Find(args); err != nil {
		// The tools start this program again, to run a suite or to time a user's command.
		os.Exit(command.Main(args, conformance.Suites()))
	}
	os.Exit(p.Execute(root, args))
}

// measure gives a command the work of taking some figures on a cluster, and saves them under its name.
func (p *program) measure(tool *cobra.Command, options *cluster.Options, take func(context.Context, *progress.Log) (any, error)) {
	var reportDir string
	cli.ClusterFlags(tool, options)
	cli.ReportFlag(tool, &reportDir)
	tool.RunE = func(*cobra.Command, []string) error {
		if err := cli.CheckOptions(*options); err != nil {
			return err
		}
		ctx, stop := cli.Interruptible()
		defer stop()
		figures, err := take(ctx, progress.New(os.Stdout))
		if figures != nil {
			fmt.Println(figures)
			err = errors.Join(err, save(figures, report.Directory(reportDir), tool.Name()+".json"))
		}
		return p.Unless(err)
	}
}

func save(figures any, dir, name string) error {
	encoded, err := json.MarshalIndent(figures, "", "  ")
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(dir, name), []byte(safe.Redact(string(encoded))+"\n"))
}

func (p *program) faults() *cobra.Command {
	var options cluster.Options
	var only []string
	tool := &cobra.Command{Use: "faults", Short: "Break the reference operators and the cluster, and check that the specs notice", Args: cobra.NoArgs}
	tool.Flags().StringSliceVar(&only, "only", nil, "try only these: numbers of faults, mutants, hubble, policies and few-policies, with commas between")
	p.measure(tool, &options, func(ctx context.Context, log *progress.Log) (any, error) {
		plan, err := faults.Choose(only)
		if err != nil {
			return nil, p.End(result.StatusBadInput, fmt.Errorf("--only: %w", err))
		}
		held, err := cluster.OpenOwn(options, log)
		if err != nil {
			return nil, err
		}
		trials, err := plan.Run(ctx, held)
		err = errors.Join(err, held.Close(ctx))
		if trials == nil {
			return nil, err
		}
		return trials, p.End(trials.Status(), err)
	})
	return tool
}

func (p *program) bench() *cobra.Command {
	var plan bench.Plan
	var tlsOnly bool
	tool := &cobra.Command{Use: "bench", Short: "Time a deny-all matrix against the usual way of probing, the scan of TLS, and whole runs", Args: cobra.NoArgs}
	tool.Flags().BoolVar(&plan.MatrixOnly, "matrix", false, "time only the matrix, and no run")
	tool.Flags().BoolVar(&tlsOnly, "tls", false, "time only the scan of TLS against sslscan, which needs no cluster")
	tool.MarkFlagsMutuallyExclusive("matrix", "tls")
	p.measure(tool, &plan.Cluster, func(ctx context.Context, log *progress.Log) (any, error) {
		plan.Flags = cli.Given(tool, "matrix", "tls", "report-dir")
		var figures any
		var err error
		if tlsOnly {
			figures, err = sslscan.Time(ctx)
		} else {
			figures, err = plan.Run(ctx, log)
		}
		if err != nil {
			return nil, err
		}
		return figures, nil
	})
	return tool
}

func (p *program) dist() *cobra.Command {
	var target release.Target
	var tag string
	tool := &cobra.Command{Use: "dist", Short: "Pack a release archive, the agent's image and their checksums in dist/", Args: cobra.NoArgs}
	tool.Flags().StringVar(&target.OS, "os", runtime.GOOS, "linux or darwin")
	tool.Flags().StringVar(&target.Arch, "arch", runtime.GOARCH, "amd64 or arm64")
	tool.Flags().StringVar(&tag, "release", "", "pack every archive of this tag, which must be checked out")
	tool.MarkFlagsMutuallyExclusive("release", "os")
	tool.MarkFlagsMutuallyExclusive("release", "arch")
	tool.RunE = func(*cobra.Command, []string) error {
		if !tool.Flags().Changed("release") {
			return p.Pack(release.Plan{Targets: []release.Target{target}}.Write)
		}
		plan, err := release.ForTag(tag, gobuild.LinkedVersion())
		if err != nil {
			return err
		}
		return p.Pack(plan.Write)
	}
	return tool
}
