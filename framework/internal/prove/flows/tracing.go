package flows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// ciliumSocket is where Cilium's agent serves its API on a node.
const ciliumSocket = "/var/run/cilium/cilium.sock"

// Trace turns the reports of forwarded packets on or off, in a cluster that wireproof created. There they are off, so that they
// crowd out no drop. It returns once each node has compiled and loaded its programs again.
func Trace(ctx context.Context, cluster *kube.Cluster, on bool) error {
	agents, err := party.NodeAgents(ctx, cluster)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for node, agent := range agents {
		group.Go(func() error {
			api := ciliumAPI{&http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
				return probe.Streams{Cluster: cluster}.Relay(agent, ciliumSocket)
			}}}}
			defer api.CloseIdleConnections()
			_, err := api.call(ctx, http.MethodPatch, "config", fmt.Sprintf(`{"options": {"TraceNotification": "%t"}}`, on))
			if err == nil {
				err = wait.For(ctx, wait.PlatformReady, api.endpointsReady)
			}
			if err != nil {
				return fmt.Errorf("the Cilium agent of %s: %w", node, err)
			}
			return nil
		})
	}
	return group.Wait()
}

type ciliumAPI struct{ *http.Client }

func (c ciliumAPI) call(ctx context.Context, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost/v1/"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s /%s: %s %s", method, path, response.Status, answer)
	}
	return answer, err
}

func (c ciliumAPI) endpointsReady(ctx context.Context) error {
	var endpoints []struct{ Status struct{ State string } }
	answer, err := c.call(ctx, http.MethodGet, "endpoint", "")
	if err == nil {
		err = json.Unmarshal(answer, &endpoints)
	}
	for _, endpoint := range endpoints {
		if strings.Contains(endpoint.Status.State, "regenerat") {
			return errors.New("an endpoint is " + endpoint.Status.State)
		}
	}
	return err
}
