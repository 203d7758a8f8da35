package contract

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Certificate is a serving certificate.
type Certificate struct {
	Party string `json:"party"`
	Port  Port   `json:"port"`
	// Secret holds it in tls.crt. It is left out for an operator that keeps its certificate elsewhere.
	Secret Name `json:"secret,omitempty"`
	// Service gives the name by which the API server calls it: NAME.NAMESPACE.svc.
	Service Name `json:"service"`
	// Names are further names that it must hold. The pointer keeps a Certificate comparable.
	Names *[]string `json:"names,omitempty"`
}

// DNSNames returns the two usual names of a certificate's Service: NAME.NAMESPACE.svc, and the same with .cluster.local.
func (c Certificate) DNSNames() []string {
	short := c.Service.Key().Name + "." + c.Service.Key().Namespace + ".svc"
	return []string{short, short + ".cluster.local"}
}

// RequiredNames returns the names that a certificate must hold. The first is the one that the API server uses.
func (c Certificate) RequiredNames() []string {
	if c.Names == nil {
		return c.DNSNames()[:1]
	}
	return slices.Concat(c.DNSNames()[:1], *c.Names)
}

func (m *mistakes) certificate(place string, certificate Certificate) {
	m.workload(place+".party", certificate.Party, "it serves no certificate")
	m.ports(place+".port", certificate.Port)
	if certificate.Port == UDP(certificate.Port.Number) {
		m.addf(place+".port", "a certificate is served over TCP")
	}
	if certificate.Secret != "" {
		m.namespaced(place+".secret", certificate.Secret)
	}
	m.namespaced(place+".service", certificate.Service)
	for _, name := range certificate.RequiredNames()[1:] {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			m.addf(place+".names", "%q is not a name that a caller could use, such as web.shop.svc.cluster.local", name)
		}
	}
}
