package derive

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// resolvers are the workloads that no operator ships, and whose selectors are the same in every cluster.
var resolvers = map[contract.Name]*metav1.LabelSelector{
	"kube-system/coredns":       {MatchLabels: map[string]string{"k8s-app": "kube-dns"}},
	"openshift-dns/dns-default": {MatchLabels: map[string]string{"dns.operator.openshift.io/daemonset-dns": "default"}},
}

// anyInstance stands for the namespace of a party that is wherever an instance is made. No policy that is written names it.
const anyInstance = "wireproof-any-instance"

// World finds a contract's parties with no cluster. A workload is taken from some objects, or else from its party's selector.
func World(ctx context.Context, of *contract.Contract, objects client.Reader) opening.World {
	world := opening.World{Contract: of, Members: party.Members{}}
	directory := party.Directory{Reader: objects, Contract: of}
	for _, name := range of.Expand(contract.Everyone) {
		described := of.Parties[name]
		found, err := directory.FindInDump(ctx, []string{name})
		ref, set := described.Workload(), described.PodSet()
		if set.Pods = cmp.Or(set.Pods, resolvers[ref]); set.Pods == nil && described.Job != "" {
			set.Pods = party.JobName(described.Job)
		}
		isFound := err == nil && (of.IsRole(name) || found[name][0].Absent == "" || hasWorkload(ctx, objects, described))
		switch {
		case isFound && described.CronJob != "" && found[name][0].Selector == nil:
			world.Members[name] = party.Absent(name, "no policy can name the pods of "+string(ref)+": give its template a label")
		case isFound:
			world.Members[name] = slices.DeleteFunc(found[name], func(member *party.Member) bool { return member.OnlyDenials })
		case set.Pods != nil:
			world.Members[name] = []*party.Member{selected(name, set)}
		default:
			world.Members[name] = party.Absent(name, "nothing shows the selector of "+string(ref)+`: give the party its "selector", or give --dump`)
		}
		for _, member := range world.Members[name] {
			if member.Anywhere {
				member.Endpoint.Namespace, member.Endpoint.NamespaceLabels = anyInstance, nil
			}
			if member.IsPod() {
				// A policy is for the pods to come, whose addresses and nodes are not known.
				member.Node, member.Endpoint = "", netpol.Endpoint{
					Namespace: member.Endpoint.Namespace, Name: member.Endpoint.Name, Labels: member.Endpoint.Labels,
					NamespaceLabels: member.Endpoint.NamespaceLabels, Ports: member.Endpoint.Ports, HostNetwork: member.Endpoint.HostNetwork,
				}
			}
		}
	}
	return world
}

// hasWorkload tells a workload that is there and uses the host's network from one that is not there.
func hasWorkload(ctx context.Context, objects client.Reader, of contract.Party) bool {
	_, err := workload.Of(of).Template(ctx, objects)
	return err == nil
}

// selected is a pod with just the labels that a selector asks for.
func selected(name string, set contract.Class) *party.Member {
	pod := netpol.Endpoint{Namespace: set.Namespace, Name: name}
	for witness := range netpol.Between(netpol.Pods(nil, set.Pods), netpol.AllPorts()).Witnesses() {
		pod.Labels = witness.Peer.Labels
	}
	end := result.End{Party: name, Name: pod.String()}
	return &party.Member{End: end, Kind: party.RealPod, Endpoint: pod, Selector: set.Pods, Anywhere: set.Namespace == ""}
}
