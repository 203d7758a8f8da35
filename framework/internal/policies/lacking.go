package policies

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// additions are what a contract lacks for some calls. They keep to its own names where it has any.
type additions struct {
	Parties map[string]contract.Party `json:"parties,omitempty"`
	Classes map[string]contract.Class `json:"classes,omitempty"`
	Allow   map[string]contract.Path  `json:"allow,omitempty"`

	to  *contract.Contract
	set derive.Set
}

func additionsTo(of *contract.Contract, set derive.Set) *additions {
	return &additions{Parties: map[string]contract.Party{}, Classes: map[string]contract.Class{}, Allow: map[string]contract.Path{}, to: of, set: set}
}

// failure has the lines that would allow the calls.
func (a *additions) failure(message string) result.Failure {
	lines, _ := yaml.Marshal(a) // It holds only what a contract can.
	return result.Failure{
		Message: message, Add: strings.TrimSpace(string(lines)),
		Fix: "if these calls are meant, add their paths to the contract, and prove again. The report's page has the lines",
	}
}

// allow adds a call's path, and returns the call under the names that the path has.
func (a *additions) allow(call flows.Connection) result.Cell {
	from, to, ports := contract.APIServer, "", []contract.Port{call.Port}
	if !a.to.HasRoles() || !call.FromAPIServer() {
		from = a.nameOf(call.From)
	}
	switch {
	case a.to.HasRoles() && call.ToDNS():
		to, ports = contract.DNS, nil
	case a.to.HasRoles() && call.To.APIServer && isAPIPort(call.Port):
		to, ports = contract.APIServer, nil
	default:
		to = a.nameOf(call.To)
	}
	name := unused(from+"-to-"+to, func(name string) bool {
		other, added := a.Allow[name]
		return has(a.to.Allow, name) || has(a.to.Unjudged, name) || added && (other.From[0] != from || other.To[0] != to)
	})
	a.Allow[name] = contract.Path{From: []string{from}, To: []string{to}, Ports: prose.Distinct(append(a.Allow[name].Ports, ports...))}
	return result.Cell{
		From: result.End{Party: from, Name: call.From.String()}, To: result.End{Party: to, Name: call.To.String()},
		Port: call.Port.String(), Expected: result.Closed,
	}
}

func isAPIPort(port contract.Port) bool {
	return slices.ContainsFunc(platform.All(), func(on platform.Platform) bool {
		return slices.ContainsFunc(on.APIServer, func(peer platform.Peer) bool { return slices.Contains(party.PortsOf(peer), port) })
	})
}

func (a *additions) nameOf(end flows.End) string {
	switch {
	case end.Node && end.APIServer:
		return a.nodes(contract.ControlPlane)
	case end.Node:
		return a.nodes(contract.Workers)
	case end.Host != "":
		return a.class(end.Host, contract.Class{Host: end.Host})
	case end.Pod == nil:
		return a.class("address-"+end.IP.String(), contract.Class{CIDR: netip.PrefixFrom(end.IP, end.IP.BitLen()).String()})
	default:
		return a.pods(end.Pod)
	}
}

func (a *additions) pods(pod *corev1.Pod) string {
	if name := a.set.PartyOf(pod); name != "" {
		return name
	}
	owner := workload.OwnerOf(pod)
	for _, name := range slices.Sorted(maps.Keys(a.to.Parties)) {
		described := a.to.Parties[name]
		set := described.PodSet()
		isSelected := set.Pods != nil && slices.Contains([]string{"", pod.Namespace}, set.Namespace) && netpol.Selects(set.Pods, pod.Labels)
		// A stand-in is ours, and is not the pod that was called.
		if described.StandIn == nil && (isSelected || described.Workload() != "" && workload.Of(described) == owner) {
			return name
		}
	}
	selector := &metav1.LabelSelector{MatchLabels: workload.Lasting(pod.Labels)}
	return a.class(cmp.Or(owner.Key.Name, pod.Name), contract.Class{Namespace: pod.Namespace, Pods: selector})
}

func (a *additions) nodes(role contract.Nodes) string {
	return nameFor(contract.Party{Nodes: role}, a.to.Parties, a.Parties, unused(string(role), a.isPeer))
}

func (a *additions) class(like string, class contract.Class) string {
	return nameFor(class, a.to.Classes, a.Classes, unused(like, a.isPeer))
}

func (a *additions) isPeer(name string) bool {
	return name == contract.Everyone || a.to.IsRole(name) || has(a.to.Groups, name) ||
		has(a.to.Parties, name) || has(a.to.Classes, name) || has(a.Parties, name) || has(a.Classes, name)
}

// nameFor returns the name that a value has in the contract or among those added. A new value is added.
func nameFor[T any](value T, known, added map[string]T, ifNew string) string {
	for _, section := range []map[string]T{known, added} {
		for _, name := range slices.Sorted(maps.Keys(section)) {
			if reflect.DeepEqual(section[name], value) {
				return name
			}
		}
	}
	added[ifNew] = value
	return ifNew
}

func has[T any](section map[string]T, name string) bool {
	_, found := section[name]
	return found
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// unused makes a DNS label of some text, with a number if it is taken.
func unused(like string, isTaken func(string) bool) string {
	const longest = 58
	base := notInName.ReplaceAllString(strings.ToLower(like), "-")
	base = strings.Trim(base[:min(len(base), longest)], "-")
	name := base
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	return name
}
