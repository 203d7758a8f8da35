package flows

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/ciliumapi"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Trace turns the reports of forwarded packets on or off, in a cluster that wireproof created. There they are off, so that they
// crowd out no drop. It returns once each node has compiled and loaded its programs again.
func Trace(ctx context.Context, cluster *kube.Cluster, on bool) error {
	agents, err := ciliumapi.Connect(ctx, cluster)
	if err != nil {
		return err
	}
	defer agents.Close()
	return agents.Each(ctx, func(ctx context.Context, agent ciliumapi.Agent) error {
		if _, err := agent.Call(ctx, http.MethodPatch, "/config", fmt.Sprintf(`{"options": {"TraceNotification": "%t"}}`, on)); err != nil {
			return err
		}
		return wait.For(ctx, wait.PlatformReady, func(ctx context.Context) error { return endpointsReady(ctx, agent) })
	})
}

func endpointsReady(ctx context.Context, agent ciliumapi.Agent) error {
	var endpoints []struct{ Status struct{ State string } }
	err := agent.Get(ctx, "/endpoint", &endpoints)
	for _, endpoint := range endpoints {
		if strings.Contains(endpoint.Status.State, "regenerat") {
			return errors.New("an endpoint is " + endpoint.Status.State)
		}
	}
	return err
}
