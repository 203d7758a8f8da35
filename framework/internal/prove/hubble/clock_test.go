package hubble_test

import (
	"slices"
	"testing"
	"time"

	"github.com/cilium/cilium/api/v1/flow"
	"github.com/cilium/cilium/api/v1/observer"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/wireproof/wireproof/framework/internal/prove/hubble"
)

// skewedNode stands in for a Hubble with a clock of its own. Its fresh flow comes before it has read the request to follow.
type skewedNode struct {
	observer.UnimplementedObserverServer
	old   []*flow.Flow
	fresh *flow.Flow
}

func (n skewedNode) GetFlows(request *observer.GetFlowsRequest, stream observer.Observer_GetFlowsServer) error {
	flows := n.old[max(0, len(n.old)-int(request.GetNumber())):]
	if request.GetSince() != nil {
		flows = append(slices.Clone(n.old), n.fresh)
	}
	for _, each := range flows {
		if each.GetTime().AsTime().Before(request.GetSince().AsTime()) {
			continue
		}
		if err := stream.Send(&observer.GetFlowsResponse{ResponseTypes: &observer.GetFlowsResponse_Flow{Flow: each}}); err != nil {
			return err
		}
	}
	return nil
}

func TestNewDropsAloneArriveWhateverTheNodesClock(t *testing.T) {
	for name, each := range map[string]struct {
		skew time.Duration
		old  int
	}{"behind": {-time.Hour, 3}, "behind, with no flow yet": {-time.Hour, 0}, "ahead": {time.Hour, 3}} {
		t.Run(name, func(t *testing.T) {
			g, now := NewWithT(t), time.Now().Add(each.skew)
			drop := func(age int) *flow.Flow {
				return &flow.Flow{Time: timestamppb.New(now.Add(-time.Duration(age) * time.Second)), Source: &flow.Endpoint{Identity: uint32(100 + age)}}
			}
			node := skewedNode{fresh: drop(0)}
			for age := each.old; age > 0; age-- {
				node.old = append(node.old, drop(age))
			}
			listener, server := bufconn.Listen(1<<16), grpc.NewServer()
			observer.RegisterObserverServer(server, node)
			go func() { _ = server.Serve(listener) }()
			defer server.Stop()
			socket, err := listener.Dial()
			g.Expect(err).NotTo(HaveOccurred())

			var identities []uint32
			feed, err := hubble.Follow(t.Context(), "node", socket, func(drop hubble.Drop) { identities = append(identities, drop.FromIdentity) })
			g.Expect(err).NotTo(HaveOccurred())
			defer feed.Close()
			g.Eventually(feed.Alive, time.Minute).Should(BeFalse())
			g.Expect(identities).To(Equal([]uint32{100}))
		})
	}
}
