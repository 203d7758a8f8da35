package manifests

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	defaultTLSProfile = "Intermediate"
	customTLSProfile  = "Custom"
)

// TLSProfile is spec.tlsSecurityProfile of OpenShift's APIServer. The zero value is the default one.
type TLSProfile struct {
	Type   string `json:"type"`
	Custom struct {
		MinTLSVersion string   `json:"minTLSVersion"`
		Ciphers       []string `json:"ciphers"`
	} `json:"custom"`
}

// TLS is the tls section of Kueue's configuration.
type TLS struct {
	MinVersion   string   `json:"minVersion,omitempty"`
	CipherSuites []string `json:"cipherSuites,omitempty"`
}

// TLS returns the settings for a profile, and the ciphers that it had to leave out. It fails only for a profile that is not supported.
func (s *Source) TLS(profile TLSProfile) (settings TLS, unknown []string, err error) {
	kind := cmp.Or(profile.Type, defaultTLSProfile)
	if named, ok := s.tlsProfiles[kind]; ok {
		return named, nil, nil
	}
	settings.MinVersion = profile.Custom.MinTLSVersion
	switch {
	case kind == customTLSProfile && settings.MinVersion == "VersionTLS13":
		return settings, nil, nil
	case kind != customTLSProfile || settings.MinVersion != "VersionTLS12":
		supported := strings.Join(slices.Sorted(maps.Keys(s.tlsProfiles)), ", ")
		return TLS{}, nil, fmt.Errorf("the TLS profile %q is not supported: use %s or a Custom one from TLS 1.2 on", kind, supported)
	}
	for _, cipher := range profile.Custom.Ciphers {
		if name, known := s.cipherNames[cipher]; known {
			settings.CipherSuites = append(settings.CipherSuites, name)
		} else {
			unknown = append(unknown, cipher)
		}
	}
	return settings, unknown, nil
}
