package prove

import (
	"context"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// installedSubject is all that a forecast reads.
type installedSubject struct {
	world opening.World
	// policies are those of the subject's own namespaces, as its cluster reads them.
	policies netpol.Policies
	// pods are the restricted ones, and those of the subject's other workloads.
	pods       []*party.Member
	workloads  map[string]workload.Ref
	hookPorts  map[*party.Member][]contract.Port
	apiServers []workload.Target
}

func (p Prover) readSubject(ctx context.Context, manifests kube.Objects) (subject installedSubject, err error) {
	if subject.world, subject.policies, err = p.survey(ctx); err != nil {
		return subject, err
	}
	subject.workloads = map[string]workload.Ref{}
	for _, name := range p.Contract.RestrictedParties() {
		subject.workloads[name] = workload.Of(p.Contract.Parties[name])
	}
	subject.pods = subject.world.Members.Of(p.Contract.RestrictedParties()...)
	directory := party.Directory{Reader: p.Reader, Contract: p.Contract, Stack: p.Plugin.Site.Stack}
	for _, ref := range footprint.Workloads(p.Contract, manifests) {
		if slices.Contains(slices.Collect(maps.Values(subject.workloads)), ref) {
			continue
		}
		pods, err := directory.OfWorkload(ctx, ref)
		if err = ignoreUnseen(err); err != nil {
			return subject, err
		}
		subject.workloads[ref.Key.String()], subject.pods = ref, append(subject.pods, pods...)
	}
	subject.pods = slices.DeleteFunc(subject.pods, func(pod *party.Member) bool {
		return pod.Absent != "" || pod.OnlyDenials || pod.Unrestrictable()
	})
	var namespaces []string
	for _, pod := range subject.pods {
		namespaces = append(namespaces, pod.Endpoint.Namespace)
	}
	if len(namespaces) > 0 {
		if subject.policies, err = netpol.Read(ctx, p.Reader, subject.policies.Plugin(), namespaces...); err != nil {
			return subject, err
		}
	}
	// Without them, a rule that names the API server's address is not decided.
	subject.apiServers, _ = workload.Targets(ctx, p.Reader, workload.KubernetesService)
	subject.hookPorts, err = p.findHookPorts(ctx, subject.pods)
	return subject, err
}

// ignoreUnseen drops the error for what is not there, or lies past a stated limit of the run.
func ignoreUnseen(err error) error {
	if kube.IsNotCollected(err) || kube.IsOutOfReach(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// findHookPorts returns the ports of each pod that the API server calls for a webhook or an APIService.
func (p Prover) findHookPorts(ctx context.Context, pods []*party.Member) (map[*party.Member][]contract.Port, error) {
	hooks, err := apihook.All(ctx, p.Reader)
	if err = ignoreUnseen(err); err != nil {
		return nil, err
	}
	ports, seen := map[*party.Member][]contract.Port{}, map[apihook.Address]bool{}
	for _, hook := range hooks {
		isBeside := func(pod *party.Member) bool { return pod.Endpoint.Namespace == hook.Service.Namespace }
		if seen[hook.Address] || !slices.ContainsFunc(pods, isBeside) {
			continue
		}
		seen[hook.Address] = true
		var service corev1.Service
		if err := ignoreUnseen(p.Reader.Get(ctx, hook.Service, &service)); err != nil {
			return nil, err
		}
		exposed := workload.Exposed(&service, hook.Port)
		for _, pod := range pods {
			if exposed == nil || !workload.Selects(&service, pod.Endpoint) {
				continue
			}
			if port, found := workload.TargetPort(*exposed, pod.Endpoint); found && !slices.Contains(ports[pod], port) {
				ports[pod] = append(ports[pod], port)
			}
		}
	}
	return ports, nil
}

// requirement is traffic that one pod's policies must let through.
type requirement struct{ opening.Leg }

func (r requirement) ends(peer *party.Member) (from, to *party.Member) {
	if r.Direction == networkingv1.PolicyTypeEgress {
		return r.Pod, peer
	}
	return peer, r.Pod
}

func (r requirement) portsOrAll() netpol.Ports {
	if len(r.Ports) == 0 {
		return netpol.AllPorts()
	}
	return r.PortSet()
}

func (r requirement) withAnyone() netpol.Traffic {
	return netpol.Between(netpol.Anyone(), r.portsOrAll())
}

func (f forecast) needs() (needs []requirement) {
	for _, pod := range f.pods {
		stated := f.contractsNeeds(pod)
		needs = slices.Concat(needs, stated, f.evidentNeeds(pod, stated))
	}
	return needs
}

func (f forecast) contractsNeeds(pod *party.Member) (needs []requirement) {
	for _, leg := range opening.Legs(pod, plan.ResolveAll(f.Contract, f.Contract.Allow)...) {
		needs = append(needs, requirement{leg})
	}
	return needs
}

// usualAPIServer stands for one that a dump does not show. Only a block that is meant for any address holds it.
var usualAPIServer = workload.Target{Address: netip.MustParseAddr("192.0.2.1"), Port: 6443}

// evidentNeeds are what the checks that need no key would ask of a pod, less what the contract says by a role.
func (f forecast) evidentNeeds(pod *party.Member, stated []requirement) (needs []requirement) {
	add := func(name, role string, direction networkingv1.PolicyType, peer platform.Peer, ports []contract.Port) {
		far := plan.Side{Parties: []string{role}, Role: &peer}
		one := requirement{opening.Leg{Path: plan.Path{Name: name, Ports: ports}, Pod: pod, Direction: direction, Far: far}}
		isStated := slices.ContainsFunc(stated, func(other requirement) bool {
			ofRole := other.Far.Role != nil && other.Far.Parties[0] == role && other.Direction == direction
			return ofRole && (direction == networkingv1.PolicyTypeEgress || one.withAnyone().Minus(other.withAnyone()).Empty())
		})
		if !isStated {
			needs = append(needs, one)
		}
	}
	on, ref := f.Contract.Platform(), f.workloads[pod.Party]
	for _, port := range f.hookPorts[pod] {
		for _, peer := range on.Callers {
			add("webhooks and APIServices", contract.APIServer, networkingv1.PolicyTypeIngress, peer, []contract.Port{port})
		}
	}
	if ref.Key.Name == "" {
		return needs
	}
	if may, _ := footprint.IsAllowed(f.Contract, ref, footprint.LeadsToDNS); may {
		for _, peer := range on.DNS {
			add("DNS", contract.DNS, networkingv1.PolicyTypeEgress, peer, party.PortsOf(peer))
		}
	}
	servers := append([]workload.Target{usualAPIServer}, f.apiServers...)
	if may, _ := footprint.IsAllowed(f.Contract, ref, footprint.LeadsToAPIServer(servers)); may {
		for _, peer := range on.APIServer {
			add("the API", contract.APIServer, networkingv1.PolicyTypeEgress, peer, party.PortsOf(peer))
		}
	}
	return needs
}
