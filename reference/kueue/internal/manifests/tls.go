package manifests

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const defaultTLSProfile = "Intermediate"

// TLS is the tls section of Kueue's configuration.
type TLS struct {
	MinVersion   string   `json:"minVersion,omitempty"`
	CipherSuites []string `json:"cipherSuites,omitempty"`
}

// TLS returns the settings for a type of OpenShift TLS profile, where "" is the default one.
// It fails only for a profile that is not supported.
func (s *Source) TLS(profile string) (TLS, error) {
	profile = cmp.Or(profile, defaultTLSProfile)
	settings, ok := s.tlsProfiles[profile]
	if !ok {
		supported := slices.Sorted(maps.Keys(s.tlsProfiles))
		return TLS{}, fmt.Errorf("the TLS profile %q is not supported: use %s", profile, strings.Join(supported, " or "))
	}
	return settings, nil
}
