package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// Services passes when each port of each of the subject's Services leads to ready pods, whose own programs listen on its target port.
func Services(ctx context.Context) error {
	subject, err := findFootprint(ctx)
	if err != nil {
		return err
	}
	var found tally
	found.shippedAreThere(ctx, "Service")
	judged := 0
	for _, service := range subject.Services {
		for _, port := range service.Spec.Ports {
			name, number := client.ObjectKeyFromObject(&service), workload.PortOf(port)
			if !workload.HasSelector(&service) {
				note("the Service %s %v", name, workload.ErrNoSelector)
			} else if number.Protocol == corev1.ProtocolSCTP {
				suite.Gap(fmt.Errorf("the port %s of the Service %s is not tried: the agent has no SCTP", number, name))
			} else if judged++; len(found.listeners(ctx, subject, name, number)) > 0 {
				note("the Service %s reaches a listener from %s", name, number)
			}
		}
	}
	return found.errOrNothing(judged > 0, "the subject has no Service with a selector and a TCP or UDP port")
}

// listeners returns the backends of a Service's port if each of them listens. If not, it tallies why.
func (t *tally) listeners(ctx context.Context, subject *footprint.Footprint, service client.ObjectKey, port contract.Port) []workload.Backend {
	found := subject.Service(service)
	if found == nil {
		t.fail(fmt.Errorf("the subject has no Service %s", service))
		return nil
	}
	backends, err := workload.Backends(found, port, subject.Pods)
	if errors.Is(err, workload.ErrNoSelector) {
		t.inconclusive(err)
	} else {
		t.fail(err)
	}
	all := true
	for _, backend := range backends {
		for _, family := range familiesOf(found, backend.Pod) {
			own, err := listenedOn(ctx, party.MemberOf(backend.Pod).Over(family))
			t.inconclusive(err)
			if err == nil && !slices.Contains(own, backend.Port) {
				t.fail(fmt.Errorf("the Service %s sends %s to the targetPort %s, where nothing listens in the pod %s: %sit listens on %v",
					service, port, backend.Port, backend.Pod.Name, map[corev1.IPFamily]string{corev1.IPv6Protocol: "over IPv6 "}[family], own))
			}
			all = all && slices.Contains(own, backend.Port)
		}
	}
	if !all {
		return nil
	}
	return backends
}

// familiesOf returns those over which a Service reaches a pod.
func familiesOf(service *corev1.Service, pod *corev1.Pod) []corev1.IPFamily {
	if len(service.Spec.IPFamilies) > 0 {
		return service.Spec.IPFamilies
	}
	return []corev1.IPFamily{party.MemberOf(pod).Endpoint.Family()}
}

// listenedOn returns the ports at which a pod's own programs can be reached. A dial would not do: a sweep leaves canaries on the others.
func listenedOn(ctx context.Context, member *party.Member) (ports []contract.Port, err error) {
	reply, err := ask(ctx, member, agentapi.Request{Listening: true})
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	for _, socket := range reply.Listening {
		address := socket.Address.Addr()
		// A socket on :: takes IPv4 too, and one on 0.0.0.0 takes no IPv6.
		onAny := address.IsUnspecified() && (address.Is6() || member.Endpoint.IP.Is4())
		if (onAny || address == member.Endpoint.IP) && !ginkgorun.Current().Network().IsCanary(ctx, member, socket) {
			ports = append(ports, contract.Port{Number: int32(socket.Address.Port()), Protocol: corev1.Protocol(strings.ToUpper(socket.Network))})
		}
	}
	slices.SortFunc(ports, contract.Port.Compare)
	return slices.Compact(ports), err
}
