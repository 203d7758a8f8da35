package contract

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// TLS is what the subject's ports must speak.
type TLS struct {
	// TLSSettings hold for every port.
	TLSSettings
	// Ports change them for some. Where several match a port, a later one wins.
	Ports []TLSPort `json:"ports,omitempty"`
}

// TLSPort is one port of any pod, one port of a party, or all of a party's.
type TLSPort struct {
	Party string `json:"party,omitempty"`
	Port  Port   `json:"port,omitzero"`
	// Plaintext lets it do without TLS.
	Plaintext bool `json:"plaintext,omitempty"`
	TLSSettings
}

// TLSSettings ask nothing of what they leave out.
type TLSSettings struct {
	// Profile is one of OpenShift's. It gives MinVersion and CipherSuites, unless they are set.
	Profile    string `json:"profile,omitempty"`
	MinVersion string `json:"minVersion,omitempty"`
	// CipherSuites are all that may be accepted. If none is of TLS 1.3, its usual three may be too.
	CipherSuites []string `json:"cipherSuites,omitempty"`
	// Groups must each be accepted. Others may be.
	Groups  []string `json:"groups,omitempty"`
	Follows string   `json:"follows,omitempty"`
}

// The values of Follows.
const (
	FollowsCluster = "cluster"
	FollowsNone    = "none"
)

// The names of OpenShift's profiles.
const (
	OldProfile          = "Old"
	IntermediateProfile = "Intermediate"
	ModernProfile       = "Modern"
)

var (
	tlsProfiles = []string{OldProfile, IntermediateProfile, ModernProfile}
	minVersions = []string{"VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"}
)

// With returns the settings with those that a port has. Its profile also replaces the version and the suites.
func (s TLSSettings) With(own TLSSettings) TLSSettings {
	if own.Profile != "" {
		s.Profile, s.MinVersion, s.CipherSuites = own.Profile, "", nil
	}
	if own.CipherSuites != nil {
		s.CipherSuites = own.CipherSuites
	}
	if own.Groups != nil {
		s.Groups = own.Groups
	}
	s.MinVersion, s.Follows = cmp.Or(own.MinVersion, s.MinVersion), cmp.Or(own.Follows, s.Follows)
	return s
}

// AreFixed reports whether the settings ask for something whatever the cluster's profile is.
func (s TLSSettings) AreFixed() bool {
	return s.Profile+s.MinVersion != "" || len(s.CipherSuites)+len(s.Groups) > 0
}

// FollowCluster reports whether the settings ask for the cluster's profile.
func (s TLSSettings) FollowCluster() bool { return s.Follows == FollowsCluster }

// Any reports whether the settings for all ports, or those of some port, pass a test.
func (t TLS) Any(test func(TLSSettings) bool) bool {
	return test(t.TLSSettings) || slices.ContainsFunc(t.Ports, func(port TLSPort) bool { return test(port.TLSSettings) })
}

// Parties returns those that Ports name.
func (t TLS) Parties() (names []string) {
	for _, port := range t.Ports {
		names = append(names, port.Party)
	}
	return prose.Distinct(names)
}

func (m *mistakes) tls(asked *TLS) {
	if asked == nil {
		return
	}
	asksSomething := func(settings TLSSettings) bool { return settings.AreFixed() || settings.FollowCluster() }
	if !asked.Any(func(settings TLSSettings) bool {
		return settings.AreFixed() || cmp.Or(settings.Follows, FollowsNone) != FollowsNone
	}) {
		m.addf("tls", "asks nothing: give it minVersion, cipherSuites, groups, profile or follows")
	}
	m.tlsSettings("tls", asked.TLSSettings)
	for i, port := range asked.Ports {
		place := fmt.Sprintf("tls.ports[%d]", i)
		m.tlsSettings(place, port.TLSSettings)
		m.tlsPort(place, port)
		if !port.Plaintext && port.Follows == "" && !asksSomething(asked.With(port.TLSSettings)) {
			m.addf(place, "asks nothing of this port: give it minVersion, cipherSuites, groups, profile or follows")
		}
	}
}

func (m *mistakes) tlsPort(place string, port TLSPort) {
	if port.Party == "" && port.Port == (Port{}) {
		m.addf(place, "needs a port, a party or both")
	}
	if port.Port != (Port{}) {
		m.ports(place+".port", port.Port)
	}
	if port.Port.Protocol == corev1.ProtocolUDP {
		m.addf(place+".port", "only TCP ports are asked what they speak")
	}
	if port.Party == "" {
		return
	}
	m.parties(place+".party", []string{port.Party})
	if party, known := m.Parties[port.Party]; (known || m.IsRole(port.Party)) && party.Workload() == "" && party.Pods == nil {
		m.addf(place+".party", "%q has no pods that run a program of the subject's", port.Party)
	}
}

func (m *mistakes) tlsSettings(place string, settings TLSSettings) {
	oneOf := func(key, given string, valid ...string) {
		if given != "" && !slices.Contains(valid, given) {
			m.addf(place+"."+key, "there is no %s %q; the values are %s", key, given, prose.List(valid, "and"))
		}
	}
	oneOf("profile", settings.Profile, tlsProfiles...)
	oneOf("minVersion", settings.MinVersion, minVersions...)
	oneOf("follows", settings.Follows, FollowsCluster, FollowsNone)
	tlsNames(m, place+".cipherSuites", settings.CipherSuites, tlsname.ParseSuite, tlsname.SuiteNames)
	tlsNames(m, place+".groups", settings.Groups, tlsname.ParseGroup, tlsname.GroupNames)
}

func tlsNames[T any](m *mistakes, place string, names []string, parse func(string) (T, error), valid func() []string) {
	if names != nil && len(names) == 0 {
		m.addf(place, "is empty: name one at least, or leave it out")
	}
	for i, name := range names {
		if _, err := parse(name); err != nil {
			m.addf(fmt.Sprintf("%s[%d]", place, i), "%v%s", err, spelling.Hint(name, valid()))
		}
	}
}
