package bench

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const (
	baselineWorkers = 15
	baselineTimeout = time.Second
)

// baseline probes as most tools do: one exec for each cell, and a timeout for each denial that the plugin does not answer.
func baseline(ctx context.Context, cluster *kube.Cluster, cells []plan.Cell) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(baselineWorkers)
	for _, cell := range cells {
		group.Go(func() error {
			stream, err := cluster.Exec(kube.Container{Pod: client.ObjectKeyFromObject(cell.From.Pod), Name: party.AgentContainer}, probe.AgentPath, "stream")
			if err != nil {
				return err
			}
			agent := agentapi.NewClient(stream)
			defer func() { _ = agent.Close() }()
			var ending agentapi.Ending
			dial := agentapi.Dial{To: agentapi.Socket{Network: "tcp", Address: cell.To[0].At(cell.Port)}}
			_, err = agent.Ask(ctx, agentapi.Request{Dials: []agentapi.Dial{dial}, Timeout: baselineTimeout},
				func(outcome agentapi.Outcome) { ending = outcome.Ending })
			denied := ending == agentapi.Silent || ending == agentapi.Rejected
			if err == nil && denied != (cell.Expected == result.Closed) {
				return fmt.Errorf("baseline: %s -> %s was %s", cell.From.Name, cell.To[0].Name, ending)
			}
			return err
		})
	}
	return group.Wait()
}
