package flows

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
)

// Connection is all the calls from one end to one port of another.
type Connection struct {
	From, To End
	Port     contract.Port
	// Dropped is set if a policy dropped some, and none was seen to arrive.
	Dropped bool
	// Arrived is set if some was seen to reach a pod.
	Arrived bool
}

// End is a pod, a node or a host outside the cluster.
type End struct {
	netpol.Endpoint
	Pod *corev1.Pod
}

// Unknown reports whether the end is an address of the cluster's that no known pod or node had, such as a Service with no backend.
func (e End) Unknown() bool { return e.Pod == nil && !e.External }

// places tells whose an address is.
type places struct {
	byName    map[types.NamespacedName]*corev1.Pod
	byAddress map[netip.Addr][]*corev1.Pod
	// nodes has each node under its name and under each of its addresses.
	nodes      map[string]netpol.Endpoint
	namespaces map[string]map[string]string
	// ranges hold the addresses of pods and Services.
	ranges   []netip.Prefix
	resolver *names.Resolver
}

func (p *places) addPod(pod *corev1.Pod) {
	p.byName[client.ObjectKeyFromObject(pod)] = pod
	for _, listed := range pod.Status.PodIPs {
		if address, err := netip.ParseAddr(listed.IP); err == nil {
			p.byAddress[address] = append(p.byAddress[address], pod)
		}
	}
}

func (p *places) addNode(node netpol.Endpoint, key string) {
	node.External, node.Node = true, true
	p.nodes[key] = node
}

func (p *places) addRanges(blocks []string) {
	for _, block := range blocks {
		if prefix, err := netip.ParsePrefix(block); err == nil {
			p.ranges = append(p.ranges, prefix)
		}
	}
}

// endOf prefers Hubble's name for a pod, since an address may have been that of several.
func (p *places) endOf(seen sighting) End {
	pod, holders := p.byName[seen.pod], p.byAddress[seen.address]
	// A StatefulSet's next pod has the same name, and may be on another node.
	if at := slices.IndexFunc(holders, func(holder *corev1.Pod) bool { return client.ObjectKeyFromObject(holder) == seen.pod }); at >= 0 {
		pod = holders[at]
	} else if pod == nil && len(holders) == 1 {
		pod = holders[0]
	}
	node, isNode := p.nodes[seen.address.String()]
	if !isNode {
		node, isNode = p.nodes[seen.node]
	}
	switch {
	case isNode:
		node.IP = seen.address
		return End{Endpoint: node}
	case pod != nil:
		return End{netpol.PodEndpoint(pod, p.namespaces[pod.Namespace]), pod}
	default:
		inside := len(p.byAddress[seen.address]) > 0 ||
			seen.pod.Name != "" ||
			slices.ContainsFunc(p.ranges, func(block netip.Prefix) bool { return block.Contains(seen.address) })
		if host := cmp.Or(p.resolver.NameAt(seen.address), seen.host); host != "" && !inside {
			return End{Endpoint: netpol.Endpoint{Name: host, Host: host, IP: seen.address, External: true}}
		}
		return End{Endpoint: netpol.Endpoint{IP: seen.address, External: !inside}}
	}
}

// connections joins what the nodes saw of each, and leaves out what no policy can stop.
func (p *places) connections(seen log) (all []Connection) {
	type key struct {
		from, to string
		port     contract.Port
	}
	fates, ends := map[key]fate{}, map[key]Connection{}
	for packet, fate := range seen {
		from, to := p.endOf(packet.from), p.endOf(packet.to)
		if to.Pod != nil && (from.Pod == to.Pod || from.Node && (from.Name == to.NodeName || isMarker(packet.port))) {
			continue
		}
		joined := key{from.String(), to.String(), packet.port}
		fates[joined], ends[joined] = fates[joined].and(fate), Connection{From: from, To: to, Port: packet.port}
	}
	for joined, connection := range ends {
		connection.Dropped = fates[joined].dropped && !fates[joined].delivered
		connection.Arrived = fates[joined].delivered
		all = append(all, connection)
	}
	slices.SortFunc(all, func(a, b Connection) int {
		return cmp.Or(cmp.Compare(a.From.String(), b.From.String()), cmp.Compare(a.To.String(), b.To.String()), a.Port.Compare(b.Port))
	})
	return all
}
