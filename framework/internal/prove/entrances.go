package prove

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// exposed is a Service that can be called from outside the cluster, with its endpoints.
type exposed struct {
	*corev1.Service
	targets []workload.Target
}

// surroundings is what the entrances of any pod are judged in.
type surroundings struct {
	world    opening.World
	policies netpol.Policies
	services []exposed
	nodes    []netpol.Endpoint
	// done has the openings that were judged, as they were before any packet.
	done []opening.Part
}

// entrances judges the node ports, load balancers, external addresses and host ports that lead to the restricted pods.
func (p Prover) entrances(ctx context.Context, world opening.World, policies netpol.Policies) (judged Result, err error) {
	s := &surroundings{world: world, policies: policies}
	if s.services, err = p.exposedServices(ctx, world.Members.Of(p.Contract.RestrictedParties()...)); err != nil {
		return judged, err
	}
	if !p.Run.Confined() {
		if s.nodes, err = workload.Nodes(ctx, p.Reader); err != nil {
			return judged, err
		}
	}
	for _, pod := range world.Members.Of(p.Contract.RestrictedParties()...) {
		if pod.Absent != "" || !isIsolated(policies, pod) {
			continue
		}
		judged.addGap(p.unseenServices(ctx, pod))
		for _, entrance := range s.entrancesOf(pod) {
			for _, family := range entrance.Families(pod) {
				if err := p.judgeEntrance(ctx, s, entrance, pod.Over(family), &judged); err != nil {
					return judged, err
				}
			}
		}
	}
	return judged, nil
}

// isIsolated is false of a pod that is open anyway, which its other openings say.
func isIsolated(policies netpol.Policies, pod *party.Member) bool {
	return !netpol.Between(netpol.Anyone(), netpol.AllPorts()).Minus(policies.Open(pod.Endpoint, networkingv1.PolicyTypeIngress)).Empty()
}

// unseenServices says if a must-gather left out those of a pod's namespace. Other inputs that have none may be all that there is.
func (p Prover) unseenServices(ctx context.Context, pod *party.Member) string {
	err := p.Reader.List(ctx, &corev1.ServiceList{}, client.InNamespace(pod.Endpoint.Namespace), client.Limit(1))
	if missing, is := errors.AsType[*kube.NotCollectedError](err); is && missing.MustGather {
		return "a node port may lead to " + pod.Party + ", since " + missing.Error()
	}
	return ""
}

// exposedServices reads every namespace that it may, since a Service with no selector can lead to another's pods.
func (p Prover) exposedServices(ctx context.Context, pods []*party.Member) (found []exposed, err error) {
	for _, namespace := range p.Run.InReach(metav1.NamespaceAll) {
		var list corev1.ServiceList
		if err := p.Reader.List(ctx, &list, client.InNamespace(namespace)); kube.IgnoreNotCollected(err) != nil {
			return nil, err
		}
		for _, service := range list.Items {
			isOnNodes := service.Spec.Type == corev1.ServiceTypeNodePort || service.Spec.Type == corev1.ServiceTypeLoadBalancer
			isBeside := func(pod *party.Member) bool { return pod.Endpoint.Namespace == service.Namespace }
			if !isOnNodes && len(service.Spec.ExternalIPs) == 0 || workload.HasSelector(&service) && !slices.ContainsFunc(pods, isBeside) {
				continue
			}
			targets, err := workload.Targets(ctx, p.Reader, client.ObjectKeyFromObject(&service))
			if err != nil {
				return nil, err
			}
			found = append(found, exposed{&service, targets})
		}
	}
	return found, nil
}

func (s *surroundings) entrancesOf(pod *party.Member) []opening.Entrance {
	found := opening.HostPorts(pod)
	for _, service := range s.services {
		for _, port := range service.Spec.Ports {
			if target, leads := service.leadsTo(pod, port); leads {
				found = append(found, opening.OfService(service.Service, port, target)...)
			}
		}
	}
	return found
}

func (e exposed) leadsTo(pod *party.Member, port corev1.ServicePort) (contract.Port, bool) {
	if workload.Selects(e.Service, pod.Endpoint) {
		return workload.TargetPort(port, pod.Endpoint)
	}
	for _, target := range e.targets {
		if !workload.HasSelector(e.Service) && target.Name == port.Name && hasAddress(pod, target.Address) {
			return contract.Port{Number: target.Port, Protocol: workload.OrTCP(port.Protocol)}, true
		}
	}
	return contract.Port{}, false
}

func hasAddress(pod *party.Member, address netip.Addr) bool {
	return address.IsValid() && (address == pod.Endpoint.IP || address == pod.Endpoint.OtherIP)
}

// backends returns the pods that may answer at an entrance, or none if one is not a replica of the given one.
func (s *surroundings) backends(entrance opening.Entrance, pod *party.Member) []*party.Member {
	backends := []*party.Member{pod}
	for _, service := range s.services {
		if service.Service != entrance.Service {
			continue
		}
		for _, target := range service.targets {
			replicas := s.world.Members[pod.Party]
			isTarget := func(replica *party.Member) bool { return hasAddress(replica, target.Address) }
			at := slices.IndexFunc(replicas, isTarget)
			if at < 0 {
				return nil
			}
			if !slices.ContainsFunc(backends, isTarget) {
				backends = append(backends, replicas[at].Over(pod.Endpoint.Family()))
			}
		}
	}
	return backends
}

// judgeEntrance adds an entrance's openings and cells to a result, unless a replica has brought the same.
func (p Prover) judgeEntrance(ctx context.Context, s *surroundings, entrance opening.Entrance, pod *party.Member, judged *Result) error {
	grants := slices.Concat(s.world.Grants(pod), p.acceptedGrants(s.world, pod))
	parts, admission := s.world.Through(entrance, s.policies, pod, s.nodes, grants)
	for _, part := range parts {
		if hasPart(s.done, part) {
			continue
		}
		s.done = append(s.done, part)
		if part.Standing != result.Excess || part.Known != "" {
			if admission != opening.NotAdmitted {
				judged.Openings = append(judged.Openings, part.Opening)
			}
			continue
		}
		attempt, err := p.attempt(ctx, s, entrance, part)
		if err != nil {
			return err
		}
		*judged = judged.And(attempt.conclude(part, admission))
	}
	return nil
}
