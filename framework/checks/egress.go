package checks

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// DNS passes when each pod of the subject's that may use DNS resolves a name as its own programs would, with its own resolv.conf.
func DNS(ctx context.Context) error {
	var services corev1.ServiceList
	if err := suite.Cluster().List(ctx, &services); err != nil {
		return suite.Inconclusive(err)
	}
	return eachPodThatMay(ctx, "use DNS", footprint.LeadsToDNS, func(found *tally, pod *corev1.Pod, restricted bool) bool {
		cause := foreignResolver(pod, services.Items)
		switch {
		case cause == "":
			found.resolves(ctx, pod, services.Items)
		case restricted:
			found.fail(fmt.Errorf("the pod %s is allowed the cluster's DNS, and does not use it: %s", pod.Name, cause))
		case pod.Spec.DNSPolicy == corev1.DNSNone:
			found.inconclusive(fmt.Errorf("the resolver of the pod %s is not asked: %s", pod.Name, cause))
		default:
			note("the resolver of the pod %s is not asked: %s", pod.Name, cause)
			return false
		}
		return true
	})
}

// foreignResolver says why a pod's questions might leave the cluster, where no probe may go.
func foreignResolver(pod *corev1.Pod, services []corev1.Service) string {
	switch policy := pod.Spec.DNSPolicy; {
	case policy == corev1.DNSDefault:
		return "its dnsPolicy is Default, which gives it the node's resolver"
	case policy == corev1.DNSClusterFirst && pod.Spec.HostNetwork:
		return "it has hostNetwork without ClusterFirstWithHostNet, which gives it the node's resolver"
	}
	for _, server := range ptr.Deref(pod.Spec.DNSConfig, corev1.PodDNSConfig{}).Nameservers {
		address, _ := netip.ParseAddr(server)
		if !address.IsLoopback() &&
			!slices.ContainsFunc(services, func(service corev1.Service) bool { return slices.Contains(service.Spec.ClusterIPs, server) }) {
			return fmt.Sprintf("its nameserver %s is no Service of this cluster", server)
		}
	}
	return ""
}

func (t *tally) resolves(ctx context.Context, pod *corev1.Pod, services []corev1.Service) {
	// The search list completes the short name, whatever the cluster's domain.
	name := apiHost
	if pod.Spec.DNSPolicy == corev1.DNSNone {
		name = apiFQDN
	}
	reply, err := ask(ctx, party.MemberOf(pod), agentapi.Request{Resolve: party.MemberOf(pod).Question(agentapi.Socket{}, name)})
	isTrue := slices.ContainsFunc(services, func(service corev1.Service) bool {
		address, _ := netip.ParseAddr(service.Spec.ClusterIP)
		return client.ObjectKeyFromObject(&service).String() == apiService && slices.Contains(reply.Addresses, address)
	})
	switch {
	case err != nil:
		t.inconclusive(err)
	case isTrue:
		note("the pod %s resolved %s at %s", pod.Name, name, reply.Asked)
	case reply.Error == "":
		t.fail(fmt.Errorf("the pod %s resolves %s to %v, which is not the address of that Service", pod.Name, name, reply.Addresses))
	default:
		failure := fmt.Errorf("the pod %s cannot resolve %s at its nameserver %s: %s", pod.Name, name, reply.Asked, reply.Error)
		t.cannotCall(ctx, failure, resolverIsDown(ctx, pod, reply.Asked), pod, contract.DNS, reply.Asked.Addr())
	}
}

// resolverIsDown asks the cluster's resolver from the pod's node.
func resolverIsDown(ctx context.Context, pod *corev1.Pod, server netip.AddrPort) error {
	if pod.Spec.DNSPolicy == corev1.DNSNone || !server.IsValid() {
		return nil
	}
	question := party.MemberOf(pod).Question(agentapi.Socket{Network: "udp", Address: server}, apiFQDN)
	return nodeFailsToo(ctx, pod, agentapi.Request{Resolve: question})
}

// APIServer passes when each pod of the subject's that may reach the API server gets a verified answer from it, through its Service.
func APIServer(ctx context.Context) error {
	var service corev1.Service
	var roots corev1.ConfigMap
	key, cluster := workload.KubernetesService, suite.Cluster()
	servers, err := workload.Targets(ctx, cluster, key)
	if err := errors.Join(err, cluster.Get(ctx, key, &service), cluster.Get(ctx, contract.Name(apiRoots).Key(), &roots)); err != nil {
		return suite.Inconclusive(err)
	}
	address := net.JoinHostPort(service.Spec.ClusterIP, fmt.Sprint(service.Spec.Ports[0].Port))
	request := agentapi.HTTP{URL: "https://" + address + "/version", ServerName: apiHost, Roots: []byte(roots.Data["ca.crt"])}
	return eachPodThatMay(ctx, "reach the API server", footprint.LeadsToAPIServer(servers), func(found *tally, pod *corev1.Pod, _ bool) bool {
		switch reply, err := ask(ctx, party.MemberOf(pod), agentapi.Request{HTTP: &request}); {
		case err != nil:
			found.inconclusive(err)
		case reply.Error != "":
			failure := fmt.Errorf("the pod %s gets no answer from the API server at %s: %s", pod.Name, request.URL, reply.Error)
			found.cannotCall(ctx, failure, nodeFailsToo(ctx, pod, agentapi.Request{HTTP: &request}), pod, contract.APIServer, netip.Addr{})
		// A cluster may refuse a caller with no token, which is an answer too.
		case !slices.Contains([]int{http.StatusOK, http.StatusUnauthorized, http.StatusForbidden}, reply.Status):
			found.inconclusive(fmt.Errorf("the API server answers the pod %s with %d", pod.Name, reply.Status))
		default:
			note("the API server answered the pod %s", pod.Name)
		}
		return true
	})
}

// eachPodThatMay tries the pods of the subject's workloads that the contract allows to do something. try reports whether it judged one.
func eachPodThatMay(ctx context.Context, what string, grants footprint.Grant, try func(found *tally, pod *corev1.Pod, restricted bool) bool) error {
	subject, err := findFootprint(ctx)
	if err != nil {
		return err
	}
	var found tally
	judged := false
	for _, ref := range subject.Workloads {
		may, restricted := footprint.IsAllowed(suite.Contract(), ref, grants)
		pods := ref.Among(subject.Pods)
		if !may {
			note("the contract does not allow the %s to %s", ref, what)
			continue
		} else if len(pods) == 0 {
			// One that is meant to have no pod is rolled out.
			found.inconclusive(rolledOut(ctx, ref))
		}
		for _, pod := range pods {
			judged = try(&found, &pod, restricted) || judged
		}
	}
	return found.errOrNothing(judged, "no pod of the subject's may "+what)
}
