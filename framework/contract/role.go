package contract

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/platform"
)

// The built-in parties of version 3. Each is a role: the platform says what plays it, and on which ports.
const (
	DNS       = "dns"
	APIServer = "api-server"
)

// rolesVersion is the first with roles and platforms. In an earlier contract their names are free.
const rolesVersion = 3

var roles = []string{APIServer, DNS}

// HasRoles reports whether the contract is of a version with roles and platforms.
func (c *Contract) HasRoles() bool { return c.Version >= rolesVersion }

// IsRole reports whether a name is that of a built-in party.
func (c *Contract) IsRole(name string) bool {
	return c.HasRoles() && slices.Contains(roles, name)
}

// namedRoles returns the roles that a path or a group names. Only those are among "everyone".
func (c *Contract) namedRoles() []string {
	var names []string
	for _, section := range []map[string]Path{c.Allow, c.Unjudged} {
		for _, path := range section {
			names = append(append(names, path.From...), path.To...)
		}
	}
	for _, members := range c.Groups {
		names = append(names, members...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !c.IsRole(name) })
}

// On returns the contract with its roles played as on a platform.
// An unknown ID changes nothing.
func (c *Contract) On(id platform.ID) *Contract {
	on, err := platform.Parse(string(id))
	if err != nil {
		return c
	}
	return c.PlayedBy(on)
}

// PlayedBy is On for a platform as one cluster has it.
func (c *Contract) PlayedBy(on platform.Platform) *Contract {
	placed := *c
	placed.on = &on
	return &placed
}

// Platform is the one that plays the roles: that given to On, or else the first that the contract lists.
func (c *Contract) Platform() platform.Platform {
	if c.on != nil {
		return *c.on
	}
	return c.Listed()[0]
}

// Listed returns the platforms that the subject must work on. There is at least one.
func (c *Contract) Listed() (listed []platform.Platform) {
	for _, id := range c.Platforms {
		if one, err := platform.Parse(id); err == nil {
			listed = append(listed, one)
		}
	}
	if len(listed) > 0 {
		return listed
	}
	id := platform.Kubernetes
	if c.namesOpenShiftNamespace() || c.TLS != nil && c.TLS.Any(TLSSettings.FollowCluster) {
		id = platform.OpenShift
	}
	return slices.DeleteFunc(platform.All(), func(one platform.Platform) bool { return one.ID != id })
}

// Lists reports whether a break on a platform fails a run. A contract without roles lists none.
func (c *Contract) Lists(id platform.ID) bool {
	return c.HasRoles() && slices.ContainsFunc(c.Listed(), func(one platform.Platform) bool { return one.ID == id })
}

func (c *Contract) namesOpenShiftNamespace() bool {
	var namespaces []string
	for _, party := range c.Parties {
		namespaces = append(namespaces, party.PodSet().Namespace)
	}
	for _, class := range c.Classes {
		namespaces = append(namespaces, class.Namespace)
	}
	return slices.ContainsFunc(namespaces, func(name string) bool { return strings.HasPrefix(name, "openshift-") })
}

func (m *mistakes) platforms() {
	if len(m.Platforms) > 0 && !m.HasRoles() {
		m.addf("platforms", "needs \"version: %d\"", rolesVersion)
	}
	var known []string
	for _, one := range platform.All() {
		known = append(known, string(one.ID))
	}
	for i, id := range m.Platforms {
		place := fmt.Sprintf("platforms[%d]", i)
		if !slices.Contains(known, id) {
			m.addf(place, "there is no platform %q%s", id, nearestOrAll(id, "platforms", known))
		} else if slices.Index(m.Platforms, id) < i {
			m.addf(place, "%s is listed twice", id)
		}
	}
}

// notARole refuses a party, class or group that has a built-in party's name.
func (m *mistakes) notARole(place, name string) {
	if m.IsRole(name) {
		m.addf(place, "from version %d, %q is built in, and the platform says what it is: remove this entry, or give it another name", rolesVersion, name)
	}
}

// portsOfRoles refuses a port that is a role's own on some platforms and not on one that is listed, where the path would lead nowhere.
func (m *mistakes) portsOfRoles(place string, path Path) {
	if slices.Contains(path.To, Everyone) {
		return
	}
	for _, role := range slices.DeleteFunc(m.ungroup(path.To), func(name string) bool { return !m.IsRole(name) }) {
		for _, port := range path.Ports {
			hasIt := func(on platform.Platform) bool { return answersOn(on, role, port) }
			lacking := slices.DeleteFunc(m.Listed(), hasIt)
			if len(lacking) > 0 && slices.ContainsFunc(platform.All(), hasIt) {
				m.addf(place+".ports", "%s is not a port of %s on %s: give %s a path with no ports, which has each platform's", port, role, lacking[0].ID, role)
			}
		}
	}
}

func answersOn(on platform.Platform, role string, port Port) bool {
	isIt := func(own corev1.ContainerPort) bool {
		return port == Port{Number: own.ContainerPort, Protocol: own.Protocol}
	}
	peers := map[string][]platform.Peer{DNS: on.DNS, APIServer: on.APIServer}[role]
	return slices.ContainsFunc(peers, func(peer platform.Peer) bool { return slices.ContainsFunc(peer.Ports, isIt) })
}

// goesOnlyToRoles reports whether the platform can say what a path's ports are.
func (c *Contract) goesOnlyToRoles(path Path) bool {
	return len(path.To) > 0 && !slices.Contains(path.To, Everyone) &&
		!slices.ContainsFunc(c.ungroup(path.To), func(name string) bool { return !c.IsRole(name) })
}
