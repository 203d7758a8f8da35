package party

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// apiServers returns where the Service default/kubernetes leads, and the names of the nodes among that.
// Unlike workload.FindAPIServer it guesses at nothing, since packets go there.
func apiServers(ctx context.Context, reader client.Reader) (servers []workload.Target, nodes []string, err error) {
	if servers, err = workload.Targets(ctx, reader, workload.KubernetesService); err != nil {
		return nil, nil, err
	} else if len(servers) == 0 {
		return nil, nil, fmt.Errorf("the Service %s has no endpoint", workload.KubernetesService)
	}
	all, err := workload.Nodes(ctx, reader)
	for _, server := range servers {
		if host := workload.HostAt(server.Address, all); host.Name != "" {
			nodes = append(nodes, host.Name)
		} else if host.Node {
			return nil, nil, cmp.Or(err, errors.New("no node's address is known"))
		}
	}
	slices.Sort(nodes)
	return servers, slices.Compact(nodes), err
}

// Role returns what plays a role in the cluster, whether or not the contract has roles. A DNS cache has its node's address:
// only the node's agent can tell its own.
func (d Directory) Role(ctx context.Context, role string) ([]*Member, error) {
	return d.roleMembers(role, func(part Part) ([]*Member, error) {
		switch {
		case !d.Run.Reaches(part.Namespace):
			return Absent(role, "it is outside --namespaces"), nil
		case part.Place == platform.InPods:
			return d.podsPlaying(ctx, role, part)
		case part.Place == platform.OnOwnNode:
			return d.nodeCaches(ctx)
		case part.Place == platform.OnWorkers:
			return d.nodesPlaying(ctx, role)
		default:
			return d.apiServerMembers(ctx, role, part)
		}
	})
}

func (d Directory) podsPlaying(ctx context.Context, role string, part Part) ([]*Member, error) {
	pods, err := workload.RunningPods(ctx, d.Reader, part.Namespace, client.MatchingLabels(part.Labels))
	if err != nil {
		return nil, err
	}
	// A stand-in may have the same labels.
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[partyLabel] != "" })
	if len(pods) > 0 {
		return d.ofPods(ctx, role, RealPod, pods, nil)
	}
	on := d.Contract.Platform()
	members := Absent(role, fmt.Sprintf("this cluster is taken for %s, and does not run %s", on.ID, part.Name))
	// Where the platform's clusters differ, this one need not have each.
	members[0].Excused = part.IsCalled && len(Called(on, role)) > 1 || !part.IsCalled && len(Calling(on, role)) > 1
	return members, nil
}

func (d Directory) nodeCaches(ctx context.Context) (members []*Member, err error) {
	agents, err := NodeAgents(ctx, d.Reader)
	for _, node := range slices.Sorted(maps.Keys(agents)) {
		name := "the DNS cache of " + node
		members = append(members, &Member{
			End: result.End{Name: name, Node: node}, Kind: Node, Pod: agents[node],
			Endpoint: nodeEndpoint(node, contract.Workers, agents[node].Status.PodIP),
		})
	}
	return members, err
}

func (d Directory) nodesPlaying(ctx context.Context, role string) (members []*Member, err error) {
	agents, err := NodeAgents(ctx, d.Reader)
	for _, node := range slices.Sorted(maps.Keys(agents)) {
		members = append(members, nodeMember(node, contract.Workers, agents[node]))
	}
	if len(members) == 0 {
		return Absent(role, "no node has an agent"), err
	}
	return members, err
}

func (d Directory) apiServerMembers(ctx context.Context, role string, part Part) (members []*Member, err error) {
	servers, nodes, err := apiServers(ctx, d.Reader)
	if err != nil {
		return nil, err
	}
	agents, err := NodeAgents(ctx, d.Reader)
	if err != nil {
		return nil, err
	}
	if part.Place == platform.OnControlPlaneNodes && len(nodes) > 0 {
		for _, node := range nodes {
			if agents[node] == nil {
				members = append(members, Absent(role, "no agent runs on the node "+node)...)
			} else {
				members = append(members, nodeMember(node, contract.ControlPlane, agents[node]))
			}
		}
		return members, nil
	}
	if len(agents) == 0 {
		return lacking(role, "no node has an agent, which could show that the API server listens"), nil
	}
	for _, server := range servers {
		member := &Member{End: result.End{Name: server.Address.String()}, Kind: OutsideHost, Endpoint: part.Endpoint()}
		member.Endpoint.IP, member.Pod = server.Address, agents[slices.Min(slices.Collect(maps.Keys(agents)))]
		members = append(members, member)
	}
	return members, nil
}

func nodeMember(name string, role contract.Nodes, agent *corev1.Pod) *Member {
	own := netpol.PodEndpoint(agent, nil)
	return &Member{
		End: result.End{Name: name, Node: name}, Kind: Node, Pod: agent,
		Endpoint: nodeEndpoint(name, role, own.IP.String(), own.OtherIP.String()),
	}
}
