package hazard

import (
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// writer keeps a certificate in a Secret, and renews it: cert-manager's Certificate, or a Service that asks OpenShift's CA.
type writer struct {
	result.Object
	// planned has the names and uses that it asks for. request is nil for a Service.
	planned *x509.Certificate
	request *certManagerCertificate
}

// writers returns those of a namespace, by the name of their Secret.
func (s *survey) writers(ctx context.Context, namespace string) map[string][]writer {
	bySecret, _ := s.writersBySecret.Get(namespace, func() (map[string][]writer, error) {
		all := map[string][]writer{}
		for _, c := range s.certificates(ctx)[namespace] {
			all[c.Spec.SecretName] = append(all[c.Spec.SecretName], writer{c.object(), c.planned(), &c})
		}
		services, _ := s.Services(ctx, namespace)
		for i := range services {
			secret, host := openShiftAnnotation(services[i].Annotations, servingSecret), services[i].Name+"."+namespace+".svc"
			planned := &x509.Certificate{DNSNames: []string{host, host + ".cluster.local"}}
			if services[i].Spec.ClusterIP == corev1.ClusterIPNone {
				planned.DNSNames = append(planned.DNSNames, "*."+host, "*."+host+".cluster.local")
			}
			all[secret] = append(all[secret], writer{Object: serviceObject(&services[i]), planned: planned})
		}
		delete(all, "")
		return all, nil
	})
	return bySecret
}

func (c certManagerCertificate) planned() *x509.Certificate {
	planned := &x509.Certificate{Subject: pkix.Name{CommonName: c.Spec.CommonName}, DNSNames: c.Spec.DNSNames, IsCA: c.Spec.IsCA}
	for _, address := range c.Spec.IPAddresses {
		planned.IPAddresses = append(planned.IPAddresses, net.ParseIP(address))
	}
	uses := map[string]x509.ExtKeyUsage{
		"any":         x509.ExtKeyUsageAny,
		"server auth": x509.ExtKeyUsageServerAuth,
		"client auth": x509.ExtKeyUsageClientAuth,
	}
	for _, name := range c.Spec.Usages {
		if use, isExtended := uses[name]; isExtended {
			planned.ExtKeyUsage = append(planned.ExtKeyUsage, use)
		}
	}
	return planned
}

// badRenewals finds a Secret with two writers, and a pod that keeps the certificate that it started with.
func badRenewals(ctx context.Context, s *survey) {
	for _, namespace := range s.Namespaces {
		writers := s.writers(ctx, namespace)
		s.checked = s.checked || len(writers) > 0
		for _, secret := range slices.Sorted(maps.Keys(writers)) {
			if both := writers[secret]; len(both) > 1 {
				s.report(
					fmt.Sprintf("%s and %s both write Secret %s/%s, which holds one certificate, so a server of either may be given the other's.",
						title(both[0].Object), title(both[1].Object), namespace, secret),
					"Give each a Secret of its own, and mount in each server the one that is for it.", both[1].Object, both[0].Object)
			}
		}
		all, _ := s.Workloads(ctx, namespace)
		copying := slices.DeleteFunc(slices.Clone(all.All), func(w *workload.Workload) bool { return len(w.Copies) == 0 || w.Historical })
		for _, w := range oneOfEach(copying) {
			// A Job's pods do not outlive a certificate.
			isBrief := w.Kind == "Job" || w.Kind == "CronJob" || w.Owner.Kind == "Job"
			if !isBrief && all.WorkloadOf(w) == w {
				s.staleCopies(ctx, w)
			}
		}
	}
}

// ownKeys matches the keys of a Secret that hold its own certificate or key, and one that is not known. A CA lasts much longer.
var ownKeys = regexp.MustCompile(`^(tls[.-]|key\.der$|keystore\.|$)`)

func (s *survey) staleCopies(ctx context.Context, w *workload.Workload) {
	for _, copied := range w.Copies {
		if !ownKeys.MatchString(copied.Key) {
			continue
		}
		if renewer := s.renewerOf(ctx, client.ObjectKey{Namespace: w.Namespace, Name: copied.Secret}); renewer.Name != "" {
			s.report(
				fmt.Sprintf("%s takes Secret %s of %s by %s, which is read once when a container starts, so it never sees a renewal.",
					w.Title(), copied.Secret, title(renewer), copied.By),
				"Mount the Secret's whole volume as a folder, and have the program read its files there.", w.Object(), renewer)
		}
	}
}

// renewerOf goes by the Secret's own annotations if its writer is not in the input. It has no name if nothing shows a renewal.
func (s *survey) renewerOf(ctx context.Context, key client.ObjectKey) result.Object {
	if writers := s.writers(ctx, key.Namespace)[key.Name]; len(writers) > 0 {
		return writers[0].Object
	}
	var secret corev1.Secret
	if s.Get(ctx, key, &secret) != nil {
		return result.Object{}
	}
	if name := secret.Annotations["cert-manager.io/certificate-name"]; name != "" {
		return result.Object{Kind: "Certificate", Namespace: key.Namespace, Name: name}
	}
	return result.Object{Kind: "Service", Namespace: key.Namespace, Name: openShiftAnnotation(secret.Annotations, "originating-service-name")}
}
