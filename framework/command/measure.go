package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/report/progress"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/tools/bench"
)

func (p *program) measurements() []*cobra.Command { return []*cobra.Command{p.bench(), p.faults()} }

// onCluster holds a cluster while a measurement runs, and saves its figures as NAME.json.
func (p *program) onCluster(name string, options cluster.Options, reportDir string, measure func(context.Context, *cluster.Own) (any, error)) error {
	if err := checkOptions(options); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	held, err := cluster.OpenOwn(options, progress.New(os.Stdout))
	if err != nil {
		return p.unless(err)
	}
	figures, err := measure(ctx, held)
	err = errors.Join(err, held.Close(ctx))
	if figures != nil {
		fmt.Println(figures)
		dir := report.Directory(reportDir)
		encoded, encodeErr := json.MarshalIndent(figures, "", "  ")
		err = errors.Join(err, encodeErr, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name+".json"), []byte(report.Redact(string(encoded))+"\n"), 0o644))
	}
	return p.unless(err)
}

func (p *program) bench() *cobra.Command {
	var options cluster.Options
	var reportDir string
	command := &cobra.Command{Use: "bench", Short: "Time a deny-all matrix, against the usual way of probing", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return p.onCluster("bench", options, reportDir, benchmark)
	}}
	clusterFlags(command, &options)
	reportFlag(command, &reportDir)
	return command
}

func benchmark(ctx context.Context, held *cluster.Own) (any, error) {
	suite, err := subject.BuiltIn("bench")
	if err != nil {
		return nil, err
	}
	if err := held.Prepare(ctx, []*subject.Suite{suite}); err != nil {
		return nil, err
	}
	job := &ginkgorun.Job{Access: held.Access, Contract: suite.Contract}
	defer job.Close()
	var figures bench.Figures
	err = held.Log.Step(ctx, "measure", func() (err error) {
		if err = job.Connect(); err == nil {
			figures, err = bench.Measure(ctx, job)
		}
		return err
	})
	if held.Lasts() {
		err = errors.Join(err, held.Kube.Uninstall(context.WithoutCancel(ctx), kube.Object("v1", "Namespace", client.ObjectKey{Name: subject.Namespaces(suite.Contract)[0]})))
	}
	if err != nil {
		return nil, err
	}
	return figures, nil
}
