// Package bench times a matrix of denied connections, our way and the usual way, and whole runs against their floor.
package bench

import (
	"context"
	"errors"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/tools/bench/sslscan"
)

// shortLivedCluster is never kept, so that a run on it starts from nothing.
const shortLivedCluster = "bench-whole-run"

// Plan is what to time, and on which cluster.
type Plan struct {
	Cluster cluster.Options
	// Flags are those that chose the cluster.
	Flags      []string
	MatrixOnly bool
}

// Run takes the figures. It leaves a kept cluster only if there was one.
func (p Plan) Run(ctx context.Context, log *progress.Log) (figures Figures, err error) {
	if p.MatrixOnly {
		return p.matrix(ctx, log)
	}
	// These come before any cluster loads the machine.
	err = log.Watch(ctx, "build JobSet", func(ctx context.Context) error {
		_, err := process.Run(ctx, jobSet+"build.sh")
		return err
	})
	if err != nil {
		return figures, err
	}
	scans, err := sslscan.Time(ctx)
	if err != nil {
		return figures, err
	}
	reports, err := os.MkdirTemp("", "wireproof-bench")
	if err != nil {
		return figures, err
	}
	defer func() { _ = os.RemoveAll(reports) }()
	do, runs, name := commands{log: log, flags: p.Flags, reports: reports}, &Runs{}, p.Cluster.Name
	_, notKept := cluster.Kept(name)
	if err = do.up(ctx, name); err == nil {
		err = runs.timeKept(ctx, do, name)
	}
	if err == nil {
		figures, err = p.matrix(ctx, log)
	}
	if errors.Is(notKept, cluster.ErrNoKeptCluster) {
		err = errors.Join(err, do.run(context.WithoutCancel(ctx), name, result.StatusPassed, "down"))
	} else {
		log.Sayf("the cluster %q stays, and its load raises the floor", name)
	}
	if err != nil {
		return figures, err
	}
	p.Cluster.Name, p.Cluster.Platform = shortLivedCluster, platform.K3s
	rejected, err := p.matrix(ctx, log)
	if err != nil {
		return figures, err
	}
	figures.KubeRouterRatio, figures.Runs, figures.Timing = rejected.Ratio, runs, &scans
	return figures, runs.timeWhole(ctx, do)
}

func (p Plan) matrix(ctx context.Context, log *progress.Log) (figures Figures, err error) {
	suite, err := subject.BuiltIn("bench")
	if err != nil {
		return figures, err
	}
	held, err := cluster.OpenOwn(p.Cluster, log)
	if err != nil {
		return figures, err
	}
	defer func() { err = errors.Join(err, held.Close(ctx)) }()
	if err := held.Prepare(ctx, []*subject.Suite{suite}); err != nil {
		return figures, err
	}
	job := &ginkgorun.Job{Access: held.Access, Contract: suite.Contract}
	defer job.Close()
	err = log.Step(ctx, "time the matrix", func() (err error) {
		if err = job.Connect(); err == nil {
			figures, err = timeMatrix(ctx, job)
		}
		return err
	})
	if held.Lasts() {
		home := kube.Object("v1", "Namespace", client.ObjectKey{Name: subject.Namespaces(suite.Contract)[0]})
		err = errors.Join(err, held.Kube.Uninstall(context.WithoutCancel(ctx), home))
	}
	return figures, err
}
