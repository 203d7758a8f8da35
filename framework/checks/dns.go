package checks

import (
	"context"
	"net/netip"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// The API server's Service is in every cluster, so it is the name that is looked up.
const (
	apiService = "default/kubernetes"
	apiHost    = "kubernetes.default.svc"
	apiFQDN    = apiHost + ".cluster.local."
)

// DNSAnswers fails the spec unless each member of a party or group gets a true answer from a party of resolvers:
// through each of its Services and from each of its replicas, over the protocol of that Service.
func DNSAnswers(ctx context.Context, clients, resolvers string) {
	ginkgo.GinkgoHelper()
	askers := traffic.Members(ctx, clients)
	answer := netip.MustParseAddr(suite.Get(ctx, apiService, &corev1.Service{}).Spec.ClusterIP)
	replicas := traffic.Members(ctx, resolvers)
	for _, service := range suite.Contract().Parties[resolvers].Services {
		network := strings.ToLower(string(service.Target.Protocol))
		servers := []netip.AddrPort{traffic.ServiceAddress(ctx, service)}
		for _, replica := range replicas {
			servers = append(servers, replica.At(service.Target))
		}
		for _, asker := range askers {
			for _, server := range servers {
				gomega.Expect(asker.Resolve(ctx, network, server, apiFQDN)).To(gomega.ConsistOf(answer), "%s asking %s over %s", asker, server, network)
			}
		}
	}
}
