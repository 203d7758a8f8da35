package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	keptRuns = 5
	// The example whose contract stands for a user's.
	jobSet = "examples/jobset/"
)

// Runs are the times of whole commands, in seconds, and their ratios.
type Runs struct {
	// FloorSeconds is the part of the whole run in which the cluster and both subjects became ready.
	FloorSeconds float64 `json:"floorSeconds"`
	RunSeconds   float64 `json:"runSeconds"`
	KeptSeconds  float64 `json:"keptSeconds"`
	RedSeconds   float64 `json:"redSeconds"`
	RunToFloor   float64 `json:"runToFloor"`
	KeptToFloor  float64 `json:"keptToFloor"`
	RedToGreen   float64 `json:"redToGreen"`
	// These are of a whole run of JobSet's contract, with its disruptive specs.
	ContractFloorSeconds float64 `json:"contractFloorSeconds"`
	ContractSeconds      float64 `json:"contractSeconds"`
	ContractToFloor      float64 `json:"contractToFloor"`
}

func (r Runs) String() string {
	return fmt.Sprintf(`the floor, from nothing to both subjects ready        %8.1f s
a whole warm run                                      %8.1f s   runToFloor  %.2f
all that is not disruptive, on a kept cluster         %8.1f s   keptToFloor %.3f
the same, with a rule that opens every port           %8.1f s   redToGreen  %.2f
the floor of JobSet's contract                        %8.1f s
a whole warm run of it                                %8.1f s   contractToFloor %.2f`,
		r.FloorSeconds, r.RunSeconds, r.RunToFloor, r.KeptSeconds, r.KeptToFloor, r.RedSeconds, r.RedToGreen,
		r.ContractFloorSeconds, r.ContractSeconds, r.ContractToFloor)
}

// commands runs this program as a user would.
type commands struct {
	log *progress.Log
	// flags say how a cluster is made.
	flags []string
	// reports is a folder that each run may overwrite.
	reports string
}

// run runs a command on the named cluster. Any other exit status than the expected one is an error, not a time.
func (c commands) run(ctx context.Context, name string, expected int, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The last --name wins.
	command := process.Command(ctx, self, append(args, "--name", name)...)
	command.Env = append(os.Environ(), "ARTIFACTS="+c.reports)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, 2*wait.Scaled(wait.CleanUp)
	output, err := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); status != expected {
		return errors.Join(
			fmt.Errorf("wireproof %s ended with status %d, and not %d:\n%s",
				args[0], status, expected, process.LastLines(string(output), 40)),
			err,
		)
	}
	return nil
}

// up brings up a kept cluster with both subjects, which also fills the caches.
func (c commands) up(ctx context.Context, name string) error {
	return c.log.Watch(ctx, "set up a kept cluster", func(ctx context.Context) error {
		return c.run(ctx, name, result.StatusPassed, slices.Concat([]string{"up"}, c.flags)...)
	})
}

func (c commands) timed(ctx context.Context, step, name string, runs, expected int, args ...string) (seconds float64, err error) {
	err = c.log.Watch(ctx, step, func(ctx context.Context) error {
		millis, err := medianMillis(runs, func() error { return c.run(ctx, name, expected, slices.Concat([]string{"run"}, args, c.flags)...) })
		seconds = millis / 1000
		return err
	})
	return seconds, err
}

// timeKept times all that is not disruptive on a kept cluster: green, and then with every port open.
func (r *Runs) timeKept(ctx context.Context, c commands, name string) (err error) {
	const notDisruptive = "--label-filter=!disruptive"
	if r.KeptSeconds, err = c.timed(ctx, "time green runs", name, keptRuns, result.StatusPassed, notDisruptive); err != nil {
		return err
	}
	kept, err := cluster.Kept(name)
	if err != nil {
		return err
	}
	api, connectErr := kube.Connect(kept.Kubeconfig())
	kueue, err := subject.BuiltIn("kueue")
	if err = errors.Join(connectErr, err); err != nil {
		return err
	}
	open := &networkingv1.NetworkPolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: kueue.Contract.Install.Operator.Key().Namespace, Name: "wireproof-bench"},
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{"control-plane": "controller-manager"}},
			Ingress:     []networkingv1.NetworkPolicyIngressRule{{}},
		},
	}
	if err := api.Create(ctx, open); err != nil {
		return err
	}
	r.RedSeconds, err = c.timed(ctx, "time red runs", name, keptRuns, result.StatusFailed, notDisruptive)
	r.RedToGreen = r.RedSeconds / r.KeptSeconds
	ctx, cancel := wait.WithTimeout(context.WithoutCancel(ctx), wait.APIServer)
	defer cancel()
	return errors.Join(err, api.Delete(ctx, open))
}

// whole times a run that starts and removes its cluster, and reads its floor.
func (c commands) whole(ctx context.Context, step string, args ...string) (seconds, floor float64, err error) {
	if seconds, err = c.timed(ctx, step, shortLivedCluster, 1, result.StatusPassed, args...); err != nil {
		return 0, 0, err
	}
	run, err := report.Read(c.reports)
	return seconds, run.Ready, err
}

// timeWhole comes after timeKept, so that no build counts toward a floor.
func (r *Runs) timeWhole(ctx context.Context, c commands) (err error) {
	if r.RunSeconds, r.FloorSeconds, err = c.whole(ctx, "time a whole run"); err != nil {
		return err
	}
	r.RunToFloor, r.KeptToFloor = r.RunSeconds/r.FloorSeconds, r.KeptSeconds/r.FloorSeconds
	r.ContractSeconds, r.ContractFloorSeconds, err = c.whole(ctx, "time a whole run of JobSet's contract", "--contract", jobSet+"contract.yaml")
	r.ContractToFloor = r.ContractSeconds / r.ContractFloorSeconds
	return err
}
