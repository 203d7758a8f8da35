package party

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// NodeAgentNamespace is where the agents on the nodes run.
const NodeAgentNamespace = "wireproof-nodes"

// fewParties are cheaper to read one by one than all of a cluster's pods.
const fewParties = 4

// Directory finds members in a cluster.
type Directory struct {
	Reader   client.Reader
	Contract *contract.Contract
	// Outside is the outside host's address, if there is one, and OutsideOther that of its second family.
	Outside, OutsideOther netip.Addr
	// Stack is that of every member in a dump.
	Stack netpol.Stack
	// Run is set in a cluster that wireproof did not create, where a party may be absent.
	Run *kube.Run
	// Shipped are the subject's objects, as far as they are known.
	Shipped kube.Objects
	// StandIns, if set, runs pods from the templates of the parties that have none to probe.
	StandIns *StandIns
	// Unsettled takes the pods of a rollout that does not end as they are. Their party can then fail, and cannot pass.
	Unsettled bool
}

// Members lists the members of each party.
type Members map[string][]*Member

// Of returns the members of some parties, in their order.
func (m Members) Of(parties ...string) (members []*Member) {
	for _, name := range parties {
		members = append(members, m[name]...)
	}
	return members
}

// Present leaves out the members that a cluster or a dump does not have.
func Present(members []*Member) []*Member {
	return slices.DeleteFunc(slices.Clone(members), func(member *Member) bool { return member.Absent != "" })
}

// Find returns the members of the named parties as they are now.
func (d Directory) Find(ctx context.Context, names []string) (Members, error) {
	if d.Run == nil && len(names) > fewParties {
		d.Reader = snapshotOf(ctx, d.Reader)
	}
	found := make([][]*Member, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			if found[i], err = d.find(ctx, name); err != nil {
				return fmt.Errorf("party %s: %w", name, err)
			}
			return nil
		})
	}
	err := group.Wait()
	members := Members{}
	for i, name := range names {
		for _, member := range found[i] {
			member.Party = name
			if member.Kind != StandInPod || d.Contract.Parties[name].StandIn != nil {
				member.Reserved = append(member.Reserved, d.Contract.Parties[name].Serves...)
			}
			if standIn := d.Contract.Parties[name].StandIn; standIn != nil && member.Absent != "" {
				// A path to a named port then still lists the cells that it could not try.
				member.Endpoint.Ports = standIn.ContainerPorts()
			}
		}
		members[name] = found[i]
	}
	return members, err
}

func (d Directory) find(ctx context.Context, name string) ([]*Member, error) {
	party, known := d.Contract.Parties[name]
	switch {
	case d.Contract.IsRole(name):
		return d.Role(ctx, name)
	case !known:
		return nil, fmt.Errorf("the %s contract has no such party", d.Contract.Name)
	case party.Outside && !d.Outside.IsValid():
		return Absent(name, "this cluster has no outside host"), nil
	case party.Outside:
		host := netpol.Endpoint{Name: name, IP: d.Outside, OtherIP: d.OutsideOther, External: true}
		return []*Member{{End: result.End{Name: "outside-host"}, Kind: OutsideHost, Endpoint: host}}, nil
	case !d.Reaches(party):
		return Absent(name, "it is outside --namespaces"), nil
	case party.Nodes != "":
		return d.nodes(ctx, name, party.Nodes)
	case party.StandIn != nil:
		return d.standIns(ctx, name, *party.StandIn)
	case ComesLate(party):
		return d.late(ctx, name, true)
	}
	pods, selector, err := workload.Of(party).Replicas(ctx, d.Reader)
	if apierrors.IsNotFound(err) && d.Run != nil && !party.Restricted {
		return d.missing(name, fmt.Sprintf("this cluster has no %s", party.Workload())), nil
	} else if err != nil && (!d.Unsettled || len(pods) == 0) {
		return nil, err
	}
	members, unread := d.ofPods(ctx, name, RealPod, pods, selector)
	if err != nil {
		members = append(members, lacking(name, err.Error())...)
	}
	return members, unread
}

// Reaches reports whether the run may look for a party. It looks for pods that may be in any namespace in those that it may.
func (d Directory) Reaches(party contract.Party) bool {
	return d.Run.Reaches(NamespaceOf(party)) || party.Pods != nil && party.Namespace == ""
}

// NamespaceOf returns the namespace of a party's pods. It is empty for nodes, the outside host, and pods that may be in any.
func NamespaceOf(party contract.Party) string { return party.PodSet().Namespace }

// Absent returns the one member of a party that this kind of cluster need not have, so that its cells are listed with the reason.
func Absent(name, reason string) []*Member {
	return []*Member{{End: result.End{Party: name, Name: name}, Absent: name + ": " + reason, Excused: true}}
}

// lacking is Absent where no stated limit excuses it, so that its cells are inconclusive.
func lacking(name, reason string) []*Member {
	members := Absent(name, reason)
	members[0].Excused = false
	return members
}

// missing is Absent for a workload. Its name may be mistyped, so only the contract can excuse it.
func (d Directory) missing(name, reason string) []*Member {
	if d.Contract.Parties[name].Optional {
		return Absent(name, reason)
	}
	return lacking(name, reason+`; correct the contract, or give the party "optional: true"`)
}

const onHostNetwork = "its pods use the host's network, so policy sees them as nodes"

// labelsOf has none for a namespace that a dump lacks.
func (d Directory) labelsOf(ctx context.Context, name string) (map[string]string, error) {
	var namespace corev1.Namespace
	err := d.Reader.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	return namespace.Labels, kube.IgnoreNotCollected(err)
}

func (d Directory) ofPods(ctx context.Context, name string, kind Kind, pods []corev1.Pod, selector *metav1.LabelSelector) ([]*Member, error) {
	if !d.Contract.Parties[name].Restricted && slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.HostNetwork }) {
		return Absent(name, onHostNetwork), nil
	}
	namespace, err := d.labelsOf(ctx, pods[0].Namespace)
	if err != nil {
		return nil, err
	}
	var members []*Member
	for _, pod := range pods {
		member := MemberOf(&pod)
		member.Kind, member.Selector, member.Endpoint.NamespaceLabels = kind, selector, namespace
		if kind == RealPod {
			member.Reserved = declaredPorts(&pod)
		}
		members = append(members, member)
	}
	return members, nil
}

func (d Directory) standIns(ctx context.Context, name string, standIn contract.StandIn) ([]*Member, error) {
	if isReal, err := mustUseRealPods(ctx, d.Reader, standIn); err != nil {
		return nil, err
	} else if isReal {
		return d.realMembers(ctx, name, standIn)
	}
	if err := d.checkNoneLostItsLabel(ctx, name, standIn); err != nil {
		return nil, wait.Final(err)
	}
	if harm, err := harmOf(ctx, d.Reader, d.Run, standIn.Namespace, labelsOf(d.Contract, name)); err != nil {
		return nil, err
	} else if harm != "" {
		return lacking(name, "no stand-in is run, since "+harm+`; select the real pods with "realLabels"`), nil
	}
	pods, err := workload.RunningPods(ctx, d.Reader, standIn.Namespace, client.MatchingLabels(standInLabels(d.Contract.Name, name)))
	if err != nil {
		return nil, err
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !d.Run.Made(&pod) })
	if len(pods) < max(1, standIn.Replicas) {
		return nil, fmt.Errorf("only %d of its stand-in pods run in %s", len(pods), standIn.Namespace)
	}
	return d.ofPods(ctx, name, StandInPod, pods, nil)
}

// NodeAgents returns the running agent pod of each node.
func NodeAgents(ctx context.Context, reader client.Reader) (map[string]*corev1.Pod, error) {
	pods, err := workload.RunningPods(ctx, reader, NodeAgentNamespace)
	agents := map[string]*corev1.Pod{}
	for _, pod := range pods {
		// A kept cluster that is judged as an existing one has agents of its own too.
		if agents[pod.Spec.NodeName] == nil || pod.Labels[kube.RunLabel] != "" {
			agents[pod.Spec.NodeName] = &pod
		}
	}
	return agents, err
}

func (d Directory) nodes(ctx context.Context, name string, role contract.Nodes) ([]*Member, error) {
	var nodes corev1.NodeList
	if err := d.Reader.List(ctx, &nodes); err != nil {
		return nil, err
	}
	agents, err := NodeAgents(ctx, d.Reader)
	if err != nil {
		return nil, err
	}
	var members []*Member
	for _, node := range nodes.Items {
		if workload.RoleOf(&node) != role {
			continue
		}
		agent := agents[node.Name]
		if agent == nil && d.Run != nil {
			members = append(members, withoutAgent(d.Run, name, &node)...)
			continue
		} else if agent == nil {
			return nil, fmt.Errorf("no agent runs on the node %s", node.Name)
		}
		members = append(members, nodeMember(node.Name, role, agent))
	}
	if len(members) == 0 {
		return Absent(name, fmt.Sprintf("this cluster shows no node in the role %s", role)), nil
	}
	return members, nil
}

func nodeEndpoint(name string, role contract.Nodes, addresses ...string) netpol.Endpoint {
	return netpol.Endpoint{Name: name, External: true, Node: true, APIServer: role == contract.ControlPlane}.WithAddresses(addresses...)
}
