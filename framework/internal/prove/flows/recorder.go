// Package flows records, through Hubble, the connections that a cluster's pods make and take.
package flows

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cilium/cilium/api/v1/flow"
	"github.com/cilium/cilium/api/v1/observer"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/hubble"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
)

// The datapath's numbers for its notifications.
const (
	dropEvent  = 1
	traceEvent = 4
)

// Recorder follows every node's Hubble.
type Recorder struct {
	// Resolver, if set, knows the name of each address that it gave out.
	Resolver *names.Resolver

	cluster      *kube.Cluster
	namespaces   []string
	lossInterval time.Duration
	census       *census
	feeds        map[string]*hubble.Feed
	agents       map[string]*agentapi.Client

	mutex sync.Mutex
	log   log
	// marks are the markers that each node has shown.
	marks sets.Set[mark]
}

// Start subscribes to all flows, since an operand may run anywhere. The namespaces are the subject's own. Close ends that.
func Start(ctx context.Context, cluster *kube.Cluster, namespaces []string) (*Recorder, error) {
	agents, err := party.NodeAgents(ctx, cluster)
	if err != nil {
		return nil, err
	}
	r := &Recorder{cluster: cluster, namespaces: namespaces, feeds: map[string]*hubble.Feed{}, agents: map[string]*agentapi.Client{}, log: log{}}
	r.marks = sets.New[mark]()
	if r.census, err = takeCensus(ctx, cluster); err != nil {
		return nil, err
	}
	streams := probe.Streams{Cluster: cluster}
	for node, agent := range agents {
		socket, err := streams.Relay(agent, hubble.Socket)
		if err == nil {
			r.feeds[node], err = hubble.Subscribe(ctx, node, socket, request(), r.recordFrom(node))
		}
		stream, streamErr := streams.Open(ctx, &party.Member{Kind: party.Node, Pod: agent})
		if streamErr == nil {
			r.agents[node] = agentapi.NewClient(stream)
		}
		if err = errors.Join(err, streamErr); err != nil {
			r.Close()
			return nil, fmt.Errorf("this needs Cilium with Hubble, and on %s: %w", node, err)
		}
	}
	return r, nil
}

func (r *Recorder) recordFrom(node string) func(*flow.Flow) {
	return func(event *flow.Flow) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.log.add(node, event)
		if port, _ := requestPort(event); isMarker(port) {
			r.marks.Insert(mark{node, port})
		}
	}
}

func request() *observer.GetFlowsRequest {
	return &observer.GetFlowsRequest{
		Whitelist: []*flow.FlowFilter{{EventType: []*flow.EventTypeFilter{{Type: dropEvent}, {Type: traceEvent}}}},
		Blacklist: []*flow.FlowFilter{{Reply: []bool{true}}},
		FieldMask: &fieldmaskpb.FieldMask{Paths: []string{
			"IP", "l4", "is_reply", "drop_reason_desc", "trace_observation_point", "destination_names",
			"source.identity", "source.namespace", "source.pod_name", "destination.identity", "destination.namespace", "destination.pod_name",
		}},
	}
}

// lost says why connections are known to have gone unseen.
func (r *Recorder) lost() (causes error) {
	for _, node := range slices.Sorted(maps.Keys(r.feeds)) {
		if feed := r.feeds[node]; !feed.Alive() {
			causes = errors.Join(causes, fmt.Errorf("the Hubble on %s ended: %w", node, feed.Err()))
		} else if feed.Gaps() > 0 {
			causes = errors.Join(causes, fmt.Errorf("the Hubble on %s could not keep up", node))
		}
	}
	return causes
}

// Connections returns what has been seen so far, with whom it was between.
func (r *Recorder) Connections(ctx context.Context) ([]Connection, error) {
	places, err := r.census.places(ctx, r.cluster)
	places.resolver = r.Resolver
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return places.connections(r.log), err
}

// Close ends every stream.
func (r *Recorder) Close() {
	for _, feed := range r.feeds {
		feed.Close()
	}
	for _, agent := range r.agents {
		_ = agent.Close()
	}
	r.census.stop()
}
