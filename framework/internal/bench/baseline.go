package bench

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/party"
	"github.com/wireproof/wireproof/framework/internal/plan"
	"github.com/wireproof/wireproof/framework/internal/probe"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wire"
)

const (
	baselineWorkers = 15
	baselineTimeout = time.Second
)

// baseline probes as most tools do: one exec for each cell, and a timeout for each denial.
func baseline(ctx context.Context, cluster *kube.Cluster, cells []plan.Cell) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(baselineWorkers)
	for _, cell := range cells {
		group.Go(func() error {
			stream, err := cluster.Exec(kube.Container{Pod: client.ObjectKeyFromObject(cell.From.Pod), Name: party.AgentContainer}, probe.AgentPath, "stream")
			if err != nil {
				return err
			}
			agent := wire.NewClient(stream)
			defer func() { _ = agent.Close() }()
			var ending wire.Ending
			dial := wire.Dial{To: wire.Socket{Network: "tcp", Address: cell.To[0].At(cell.Port)}}
			_, err = agent.Ask(ctx, wire.Request{Dials: []wire.Dial{dial}, Timeout: baselineTimeout}, func(outcome wire.Outcome) { ending = outcome.Ending })
			if err == nil && (ending == wire.Silent) != (cell.Expected == result.Closed) {
				return fmt.Errorf("baseline: %s -> %s was %s", cell.From.Name, cell.To[0].Name, ending)
			}
			return err
		})
	}
	return group.Wait()
}
