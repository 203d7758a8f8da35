package contract

import (
	"regexp"
	"slices"
)

// Path is traffic from some parties or classes to others. Between two restricted parties, both policies must let it pass.
type Path struct {
	ID   string   `json:"id,omitempty"`
	From []string `json:"from"`
	To   []string `json:"to"`
	// Ports may be left out of a path that goes only to roles, which then has the platform's.
	Ports  []Port `json:"ports,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Answer is what an allowed path must carry.
	Answer *Answer `json:"answer,omitempty"`
}

// requirementID is the form that --focus matches as a whole.
var requirementID = regexp.MustCompile(`^[A-Z]+(-[A-Z]+)*-[0-9]+$`)

func (m *mistakes) allowance(place string, path Path) {
	m.path(place, path)
	if path.ID != "" && !requirementID.MatchString(path.ID) {
		m.addf(place+".id", "%q is not an ID such as SHOP-1 or SHOP-NET-12: capital letters, a hyphen and a number", path.ID)
	}
	m.portsOfRoles(place, path)
	m.lookupsFor(place, path)
	m.answer(place+".answer", path)
	// Before an operator has policies, or with an answer, a path still says what must work.
	standsAlone := path.Answer != nil || len(m.RestrictedParties()) == 0
	ends := slices.Concat(path.From, path.To)
	if len(ends) > 0 && !standsAlone && !slices.ContainsFunc(m.Expand(ends...), func(name string) bool {
		party, known := m.Parties[name]
		return party.Restricted || !known && !m.IsRole(name)
	}) {
		m.addf(place, "neither end is restricted, so no policy is tested: add \"restricted: true\" to one")
	}
}

func (m *mistakes) path(place string, path Path) {
	m.peers(place+".from", path.From)
	m.peers(place+".to", path.To)
	m.hostsOfPath(place, path)
	for _, port := range path.Ports {
		if port.Single() {
			m.ports(place+".ports", port)
		}
	}
	if len(path.Ports) == 0 && !m.goesOnlyToRoles(path) {
		m.addf(place+".ports", "lists no port")
	}
}

// peers checks names that may be of parties, classes or groups.
func (m *mistakes) peers(place string, names []string) {
	if parties := m.Expand(names...); len(parties) > 0 || len(m.ClassesIn(names...)) == 0 {
		m.parties(place, parties)
	}
}
