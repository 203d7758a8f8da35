package probe

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/hubble"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/verdict"
)

// followHubble subscribes on each node where one of the pods runs. A node without Hubble is asked only once;
// one whose Hubble has died is asked again.
func (n *Network) followHubble(ctx context.Context, members []*party.Member) {
	if n.feeds == nil {
		n.feeds = map[string]*hubble.Feed{}
	}
	var nodes []string
	for _, member := range members {
		feed, asked := n.feeds[member.Node]
		if member.IsPod() && (!asked || (feed != nil && !feed.Alive())) && !slices.Contains(nodes, member.Node) {
			nodes = append(nodes, member.Node)
		}
	}
	if len(nodes) > 0 {
		n.subscribe(ctx, nodes)
	}
	if slices.ContainsFunc(members, func(member *party.Member) bool {
		return member.IsPod() && n.feeds[member.Node].Alive() && n.identities[string(member.Pod.UID)] == 0
	}) {
		n.readIdentities(ctx)
	}
}

// subscribe reports no error: without Hubble, each denial says that its proof is a confirmed timeout.
func (n *Network) subscribe(ctx context.Context, nodes []string) {
	agents, _ := party.NodeAgents(ctx, n.Cluster)
	feeds := make([]*hubble.Feed, len(nodes))
	var group sync.WaitGroup
	for i, node := range nodes {
		if agents[node] == nil {
			continue
		}
		group.Go(func() {
			socket, err := n.Cluster.Exec(kube.Container{Pod: client.ObjectKeyFromObject(agents[node]), Name: party.AgentContainer}, AgentPath, "relay", hubble.Socket)
			if err == nil {
				feeds[i], _ = hubble.Follow(ctx, node, socket, func(drop hubble.Drop) { n.round.Load().offer(drop) })
			}
		})
	}
	group.Wait()
	for i, node := range nodes {
		if n.feeds[node].Close(); feeds[i] != nil || n.feeds[node] == nil {
			n.feeds[node] = feeds[i]
		}
	}
}

// readIdentities reports no error: a drop that cannot be checked against an identity does not count.
func (n *Network) readIdentities(ctx context.Context) {
	endpoints := &unstructured.UnstructuredList{}
	endpoints.SetAPIVersion("cilium.io/v2")
	endpoints.SetKind("CiliumEndpointList")
	_ = n.Cluster.List(ctx, endpoints)
	n.identities = map[string]uint32{}
	for _, endpoint := range endpoints.Items {
		identity, _, _ := unstructured.NestedInt64(endpoint.Object, "status", "identity", "id")
		for _, pod := range endpoint.GetOwnerReferences() {
			n.identities[string(pod.UID)] = uint32(identity)
		}
	}
}

// evidence returns a drop as evidence for a probe with the same source port, or nil if it is of another flow.
func (n *Network) evidence(probe *probe, drop hubble.Drop) *verdict.Drop {
	// A drop shows a Service's backend, and a node may send from any of its addresses.
	at := slices.IndexFunc(probe.To, func(target *party.Member) bool { return socketOf(target, probe.Port) == drop.To })
	if at < 0 || (probe.From.IsPod() && probe.From.Endpoint.IP != drop.From.Addr()) {
		return nil
	}
	seen := &verdict.Drop{Drop: drop.Drop, ByPolicy: drop.ByPolicy}
	for member, carried := range map[*party.Member]uint32{probe.From: drop.FromIdentity, probe.To[at]: drop.ToIdentity} {
		if !member.IsPod() {
			continue
		}
		if actual := n.identities[string(member.Pod.UID)]; actual == 0 || carried != actual {
			seen.Stranger = fmt.Sprintf("Cilium on %s took %s for identity %d, and its own is %d", drop.Node, member.Name, carried, actual)
		}
	}
	return seen
}

// watching returns a function that tells whether Hubble has since seen all drops of a probe.
func (n *Network) watching() func(*probe) bool {
	gaps := map[string]int64{}
	for node, feed := range n.feeds {
		gaps[node] = feed.Gaps()
	}
	unwatched := func(member *party.Member) bool {
		feed := n.feeds[member.Node]
		return member.IsPod() && (!feed.Alive() || feed.Gaps() != gaps[member.Node])
	}
	return func(p *probe) bool { return !unwatched(p.From) && !slices.ContainsFunc(p.To, unwatched) }
}
