package ports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// Profile is what a port is held to. What is zero asks nothing.
type Profile struct {
	// Source names it in a message, as "the contract" does.
	Source     string
	MinVersion tlsname.Version
	// Suites and OnlyGroups are all that may be accepted. Groups must each be.
	Suites             []tlsname.Suite
	Groups, OnlyGroups []tlsname.Group
	// Exact also needs each version from MinVersion on, and each of the Suites before TLS 1.3 that suits the server's key.
	Exact bool
	// MayBeFIPS excuses nothing, but keeps a refusal of ChaCha20 from being a failure.
	MayBeFIPS bool
}

// Go accepts these whatever it is told.
const suitesOfTLS13 = "TLS_AES_128_GCM_SHA256 TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256"

const intermediateSuites = `ECDHE-ECDSA-AES128-GCM-SHA256 ECDHE-RSA-AES128-GCM-SHA256 ECDHE-ECDSA-AES256-GCM-SHA384 ECDHE-RSA-AES256-GCM-SHA384
	ECDHE-ECDSA-CHACHA20-POLY1305 ECDHE-RSA-CHACHA20-POLY1305`

// named has OpenShift's profiles, from TLSProfiles in config/v1 of openshift/api. Their groups are left out:
// a component heeds those only under a feature gate.
var named = map[string]contract.TLSSettings{
	contract.ModernProfile:       {MinVersion: "VersionTLS13", CipherSuites: strings.Fields(suitesOfTLS13)},
	contract.IntermediateProfile: {MinVersion: "VersionTLS12", CipherSuites: strings.Fields(intermediateSuites)},
	contract.OldProfile: {MinVersion: "VersionTLS10", CipherSuites: strings.Fields(intermediateSuites + `
		ECDHE-ECDSA-AES128-SHA256 ECDHE-RSA-AES128-SHA256 ECDHE-ECDSA-AES128-SHA ECDHE-RSA-AES128-SHA
		ECDHE-ECDSA-AES256-SHA384 ECDHE-RSA-AES256-SHA384 ECDHE-ECDSA-AES256-SHA ECDHE-RSA-AES256-SHA
		AES128-GCM-SHA256 AES256-GCM-SHA384 AES128-SHA256 AES256-SHA256 AES128-SHA AES256-SHA DES-CBC3-SHA`)},
}

// ProfileOf reads settings. It leaves out a name that it does not know, as OpenShift's components do; a contract has none.
func ProfileOf(source string, settings contract.TLSSettings) Profile {
	settings = named[settings.Profile].With(contract.TLSSettings{
		MinVersion: settings.MinVersion, CipherSuites: settings.CipherSuites, Groups: settings.Groups,
	})
	profile := Profile{
		Source: source,
		Suites: parsed(settings.CipherSuites, tlsname.ParseSuite),
		Groups: parsed(settings.Groups, tlsname.ParseGroup),
	}
	profile.MinVersion, _ = tlsname.ParseVersion(settings.MinVersion)
	if len(settings.CipherSuites) > 0 && !slices.ContainsFunc(profile.Suites, isOfTLS13) {
		profile.Suites = append(profile.Suites, usualOfTLS13()...)
	}
	return profile
}

func isOfTLS13(suite tlsname.Suite) bool { return suite.In(tlsname.TLS13) }

func usualOfTLS13() []tlsname.Suite { return parsed(strings.Fields(suitesOfTLS13), tlsname.ParseSuite) }

func parsed[T any](names []string, parse func(string) (T, error)) (known []T) {
	for _, name := range names {
		if value, err := parse(name); err == nil {
			known = append(known, value)
		}
	}
	return known
}

// ClusterProfile reads OpenShift's APIServer/cluster. Binding is false where its tlsAdherence lets a component ignore the profile.
func ClusterProfile(apiServer *unstructured.Unstructured) (profile Profile, binding bool, err error) {
	adherence, _, _ := unstructured.NestedString(apiServer.Object, "spec", "tlsAdherence")
	binding = adherence != "" && adherence != "LegacyAdheringComponentsOnly"
	stated, _, _ := unstructured.NestedMap(apiServer.Object, "spec", "tlsSecurityProfile")
	kind, _, _ := unstructured.NestedString(stated, "type")
	kind = cmp.Or(kind, contract.IntermediateProfile)
	source := "the cluster's " + kind + " profile"
	if _, known := named[kind]; known {
		return ProfileOf(source, contract.TLSSettings{Profile: kind}), binding, nil
	}
	var custom contract.TLSSettings
	custom.MinVersion, _, _ = unstructured.NestedString(stated, "custom", "minTLSVersion")
	custom.CipherSuites, _, _ = unstructured.NestedStringSlice(stated, "custom", "ciphers")
	groups, _, _ := unstructured.NestedStringSlice(stated, "custom", "groups")
	if profile = ProfileOf(source, custom); kind != "Custom" || profile.MinVersion == 0 {
		return Profile{}, binding, fmt.Errorf("APIServer/cluster has a TLS profile of type %q, and no minTLSVersion that is known", kind)
	}
	// OpenShift says that TLS 1.3's are on whatever the list has.
	if len(profile.Suites) > 0 {
		profile.Suites = append(profile.Suites, usualOfTLS13()...)
	}
	profile.OnlyGroups = parsed(groups, tlsname.ParseGroup)
	return profile, binding, nil
}
