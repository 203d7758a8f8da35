package contract

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// CheckHost says why a name cannot be that of a host outside the cluster.
func CheckHost(name string) error {
	_, notAnAddress := netip.ParseAddr(name)
	isTooLong := func(label string) bool { return len(label) > validation.DNS1123LabelMaxLength }
	switch labels := strings.Split(name, "."); {
	case strings.Contains(name, "*"):
		return errors.New("has a wildcard: give each name a class, or allow the path to a party with \"outside: true\"")
	case notAnAddress == nil:
		return errors.New("is an address: write it as a cidr")
	case len(validation.IsDNS1123Subdomain(name)) > 0 || len(labels) < 2 || slices.ContainsFunc(labels, isTooLong):
		return errors.New("is not a name such as s3.example.com: lower case, with no scheme, port or final dot")
	case slices.ContainsFunc([]string{".svc", ".cluster.local", ".localhost", ".arpa"}, func(end string) bool { return strings.HasSuffix(name, end) }) &&
		!strings.HasSuffix(name, ".home.arpa"):
		return errors.New("is no host outside the cluster: select a Service's pods instead")
	default:
		return nil
	}
}

// Hosts returns those of all classes.
func (c *Contract) Hosts() []string { return c.HostsIn(slices.Sorted(maps.Keys(c.Classes))...) }

// HostsIn returns the hosts of the classes among names and their groups.
func (c *Contract) HostsIn(names ...string) (hosts []string) {
	for _, name := range c.ClassesIn(names...) {
		if host := c.Classes[name].Host; host != "" {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func (m *mistakes) host(place string, class Class) {
	if class.Namespace != "" || class.Namespaces != nil || class.Pods != nil || class.CIDR != "" || len(class.Except) > 0 {
		m.addf(place, "has a host, and so can have no other key")
	}
	if m.Version < rolesVersion {
		m.addf(place+".host", "needs \"version: %d\"", rolesVersion)
	}
	if err := CheckHost(class.Host); err != nil {
		m.addf(place+".host", "%q %v", class.Host, err)
	}
}

func (m *mistakes) hostsOfPath(place string, path Path) {
	for _, host := range m.HostsIn(path.From...) {
		m.addf(place+".from", "no policy knows a caller by its name, so %s can only be called: write its addresses as a cidr", host)
	}
	if hosts := m.HostsIn(path.To...); len(hosts) > 0 && slices.ContainsFunc(path.Ports, func(port Port) bool { return port.Name != "" }) {
		m.addf(place+".ports", "%s declares no port's name: write its number", hosts[0])
	}
}

// lookupsFor refuses an allowance that could not be used, since its host could not be looked up.
func (m *mistakes) lookupsFor(place string, path Path) {
	hosts := m.HostsIn(path.To...)
	for _, name := range m.Expand(path.From...) {
		mayLookUp := false
		for _, other := range m.Allow {
			mayLookUp = mayLookUp || slices.Contains(m.Expand(other.From...), name) && slices.Contains(m.Expand(other.To...), DNS)
		}
		if len(hosts) > 0 && m.Parties[name].Restricted && !mayLookUp {
			m.addf(place, "%s cannot look up %s: allow it a path to dns", name, hosts[0])
		}
	}
}
