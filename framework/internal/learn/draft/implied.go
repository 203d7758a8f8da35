package draft

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// addRoles allows the API server to each pod whose account was chosen for it and whose token it holds, and DNS to each that uses it.
func (s *Survey) addRoles(ctx context.Context) error {
	server, err := workload.FindAPIServer(ctx, s.subject.Reader)
	if err != nil {
		return err
	}
	s.apiServerPort = contract.TCP(server.Port)
	for _, r := range s.restricted() {
		if r.Account != "" && r.Account != "default" {
			s.allow(r.party, contract.APIServer, contract.Port{}, "implied, since its pods have a ServiceAccount of their own.")
		}
		if r.ClusterDNS {
			s.allow(r.party, contract.DNS, contract.Port{}, "implied, since its pods use the cluster's DNS.")
		}
	}
	return nil
}

// addHooks lets the API server call each webhook and APIService, and asks for the certificate that it verifies there.
func (s *Survey) addHooks(ctx context.Context) error {
	hooks, err := s.footprint.Hooks(ctx, s.subject.Reader, apihook.All)
	for _, hook := range hooks {
		for _, route := range s.routes {
			if !route.serves(hook) {
				continue
			}
			s.allow(contract.APIServer, route.to.party, route.port, "implied by the %s %s.", hook.Kind, hook.Name)
			if !hook.Verifies() || route.to.group != nil {
				continue
			}
			name := fmt.Sprintf("%s-%s-%d", route.to.party, hook.Service.Name, route.port.Number)
			s.Certificates[name] = contract.Certificate{
				Party:   route.to.party,
				Port:    route.port,
				Service: contract.Name(hook.Service.String()),
				Secret:  s.secretFor(ctx, route.to, hook.Host),
			}
			s.source("certificates."+name, "The API server verifies it for the %s %s.", hook.Kind, hook.Name)
		}
	}
	return err
}

// secretFor returns the one Secret that a workload mounts with a certificate for a host. One that may not be read is left out.
func (s *Survey) secretFor(ctx context.Context, r *candidate, host string) contract.Name {
	var fitting []contract.Name
	for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Secrets))) {
		var secret corev1.Secret
		if s.subject.Reader.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, &secret) != nil {
			continue
		}
		if chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey]); err == nil && chain[0].VerifyHostname(host) == nil {
			fitting = append(fitting, contract.Name(client.ObjectKeyFromObject(&secret).String()))
		}
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}
