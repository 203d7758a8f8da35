package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/tools/bench/sslscan"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const firstPort = 7000

// Figures is bench.json. Times are medians, in milliseconds.
type Figures struct {
	Version int `json:"version"`
	// Ratio is the baseline's time for the 81 cells, over ours.
	Ratio float64 `json:"ratio"`
	// KubeRouterRatio is the same under kube-router, whose rejects spare the baseline its timeouts. It is 0 if only one matrix was timed.
	KubeRouterRatio float64         `json:"kubeRouterRatio,omitempty"`
	CellsPerSecond  map[int]float64 `json:"cellsPerSecond"`
	BaselineMillis  float64         `json:"baselineMillis"`
	MatrixMillis    float64         `json:"matrixMillis"`
	// FirstMatrixMillis is one run that also opens the streams to the agents and to Hubble.
	FirstMatrixMillis float64 `json:"firstMatrixMillis"`
	AgentPeakMiB      float64 `json:"agentPeakMiB"`
	HostPeakMiB       float64 `json:"hostPeakMiB"`
	// Runs is nil if only the matrix was timed.
	*Runs
	// Timing is nil then too.
	*sslscan.Timing
}

func (f Figures) String() string {
	text := fmt.Sprintf(`81 cells, 72 denied
  baseline (one exec per cell, %d workers, %s timeout)  %8.0f ms
  wireproof, controls included                          %8.1f ms   %.0f times as fast
  wireproof, the first time, opening its streams        %8.0f ms
1,000 denied cells    %6.0f cells/s
10,000 denied cells   %6.0f cells/s
peak memory: an agent %.1f MiB, wireproof %.0f MiB`, baselineWorkers, baselineTimeout, f.BaselineMillis, f.MatrixMillis, f.Ratio,
		f.FirstMatrixMillis, f.CellsPerSecond[1000], f.CellsPerSecond[10000], f.AgentPeakMiB, f.HostPeakMiB)
	if f.Runs != nil {
		text += fmt.Sprintf("\nunder kube-router, which rejects: %.0f times as fast", f.KubeRouterRatio)
		text += "\n" + f.Runs.String() + "\n" + f.Timing.String()
	}
	return text
}

// timeMatrix runs the benchmark on a job's nine pods. A run with any verdict but a policy drop or a reject is an error, not a time.
func timeMatrix(ctx context.Context, job *ginkgorun.Job) (figures Figures, err error) {
	members, err := job.Directory().Find(ctx, job.Contract.Expand(contract.Everyone))
	if err != nil {
		return figures, err
	}
	ours := func(cells []plan.Cell) func() error {
		return func() error { return allDenied(job.Network().Observe(ctx, cells)) }
	}
	matrix := onPorts(job.Contract, members, 1)
	figures = Figures{Version: 1, CellsPerSecond: map[int]float64{}}
	usual := func() error { return baseline(ctx, job.Cluster(), matrix) }
	// kube-router enforces a policy only some time after a pod has started.
	if job.Plugin().EnforcesLate {
		if err := wait.For(ctx, wait.PolicyOnTheWire, func(context.Context) error { return usual() }); err != nil {
			return figures, err
		}
	}
	if figures.FirstMatrixMillis, err = medianMillis(1, ours(matrix)); err != nil {
		return figures, err
	}
	if figures.BaselineMillis, err = medianMillis(3, usual); err != nil {
		return figures, err
	}
	if figures.MatrixMillis, err = medianMillis(21, ours(matrix)); err != nil {
		return figures, err
	}
	figures.Ratio = figures.BaselineMillis / figures.MatrixMillis
	for _, size := range []int{1000, 10000} {
		cells := slices.DeleteFunc(onPorts(job.Contract, members, size/72+1), func(cell plan.Cell) bool { return cell.Expected == result.Unjudged })
		millis, err := medianMillis(7, ours(cells[:size]))
		if err != nil {
			return figures, err
		}
		figures.CellsPerSecond[size] = float64(size) / millis * 1000
	}
	figures.HostPeakMiB = hostPeakMiB()
	for _, cell := range matrix {
		reply, err := job.Network().Ask(ctx, cell.From, agentapi.Request{})
		if err != nil {
			return figures, err
		}
		figures.AgentPeakMiB = max(figures.AgentPeakMiB, float64(reply.PeakKiB)/1024)
	}
	return figures, nil
}

func onPorts(of *contract.Contract, members party.Members, count int) []plan.Cell {
	everyone := plan.Selection{From: []string{contract.Everyone}, To: []string{contract.Everyone}}
	for i := range count {
		everyone.Ports = append(everyone.Ports, contract.TCP(int32(firstPort+i)))
	}
	return plan.Cells(of, members, everyone)
}

func allDenied(cells []result.Cell) error {
	for _, cell := range cells {
		if cell.Expected == result.Closed && cell.Proof != result.PolicyDrop && cell.Proof != result.Reject {
			return fmt.Errorf("%s -> %s %s was %s %s, and should have been dropped or rejected: %s",
				cell.From.Name, cell.To.Name, cell.Port, cell.Verdict, cell.Proof, cell.Reason)
		}
	}
	return nil
}

func medianMillis(runs int, work func() error) (float64, error) {
	var times []time.Duration
	for range runs {
		began := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	return times[runs/2].Seconds() * 1000, nil
}

func hostPeakMiB() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	// macOS counts bytes, and Linux KiB.
	if runtime.GOOS == "darwin" {
		return float64(usage.Maxrss) / (1 << 20)
	}
	return float64(usage.Maxrss) / (1 << 10)
}
