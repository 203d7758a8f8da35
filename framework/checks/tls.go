package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/prove/ports"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
)

// SpeaksTLS passes when the subject's ports keep to some settings, as a contract's tls states them. It does not read their Follows.
// A disruptive spec scans at each call, and so can await it. All other specs of a suite share one scan.
func SpeaksTLS(asked contract.TLS) suite.Check { return speaks(fixed(asked, false)) }

// SpeaksExactly is SpeaksTLS that also needs each version from the least on, and each listed suite that suits a server's key.
// On an existing cluster, which may be in FIPS mode, a refusal of ChaCha20 is inconclusive.
func SpeaksExactly(asked contract.TLS) suite.Check { return speaks(fixed(asked, true)) }

func fixed(asked contract.TLS, exact bool) ports.Demand {
	return ports.Demand{TLS: asked, Applies: contract.TLSSettings.AreFixed, Profile: func(settings contract.TLSSettings) ports.Profile {
		source := "the contract"
		if settings.Profile != "" && settings.MinVersion == "" && len(settings.CipherSuites)+len(settings.Groups) == 0 {
			source = "the profile " + settings.Profile
		}
		profile := ports.ProfileOf(source, settings)
		profile.Exact, profile.MayBeFIPS = exact, !suite.OwnCluster()
		return profile
	}}
}

func following(asked contract.TLS, profile ports.Profile) ports.Demand {
	forAll := func(contract.TLSSettings) ports.Profile { return profile }
	return ports.Demand{TLS: asked, Applies: contract.TLSSettings.FollowCluster, Profile: forAll}
}

func speaks(demand ports.Demand) suite.Check {
	return func(ctx context.Context) error { return held(scan(ctx, demand.Parties()...), demand) }
}

func held(seen ports.Scan, demand ports.Demand) error {
	failures, gaps := seen.Hold(demand)
	return errors.Join(result.Join(failures), suite.Inconclusive(errors.Join(seen.Unasked, result.Join(gaps))))
}

// ClusterTLSObject names the object that holds OpenShift's TLS profile, in spec.tlsSecurityProfile.
func ClusterTLSObject() *unstructured.Unstructured {
	return suite.Object("config.openshift.io/v1", "APIServer", "cluster")
}

// clusterProfile skips the spec on a platform that has no profile, if the contract lists that one beside one that has.
func clusterProfile(ctx context.Context) (profile ports.Profile, binding bool) {
	ginkgo.GinkgoHelper()
	object := ClusterTLSObject()
	err := suite.Cluster().Get(ctx, client.ObjectKeyFromObject(object), object)
	if meta.IsNoMatchError(err) {
		of, withProfile := suite.Contract(), []platform.ID{platform.OpenShift, platform.HyperShift}
		here := of.Platform().ID
		if of.Lists(here) && !slices.Contains(withProfile, here) && slices.ContainsFunc(withProfile, of.Lists) {
			suite.NotApplicable(string(here) + " has no TLS profile to follow; a run with --platform openshift proves it")
		}
		err = fmt.Errorf("this cluster has no TLS profile to follow; list openshift under the contract's platforms, and run on that: %w", err)
	}
	suite.Must(err)
	profile, binding, err = ports.ClusterProfile(object)
	suite.Must(err)
	return profile, binding
}

// KeepsToClusterTLS fails the spec unless the ports that are to follow the cluster's profile keep to it as it is now.
func KeepsToClusterTLS(ctx context.Context, asked contract.TLS) {
	ginkgo.GinkgoHelper()
	const notBinding = "the cluster's tlsAdherence is not StrictAllComponents, so a component may ignore its profile"
	profile, binding := clusterProfile(ctx)
	err := speaks(following(asked, profile))(ctx)
	switch {
	case err == nil || binding:
		suite.Hold(err)
	case suite.OwnCluster():
		// No profile excuses a port that is plaintext, missing or not known.
		suite.Hold(speaks(following(asked, ports.Profile{Source: profile.Source}))(ctx))
		suite.NotApplicable(notBinding + "; the disruptive spec makes it binding")
	default:
		suite.Must(fmt.Errorf("%s: %w", notBinding, err))
	}
}

// SetClusterTLS gives the cluster the named Profile, or else a Custom one of MinVersion and CipherSuites as they are written,
// and tells every component to heed it. Borrow the [ClusterTLSObject] first.
// It skips the spec on an existing cluster, where OpenShift would restart every node.
func SetClusterTLS(ctx context.Context, settings contract.TLSSettings) {
	ginkgo.GinkgoHelper()
	ginkgorun.Current().Require(ginkgorun.NeedsOwnCluster)
	// A merge keeps what it is not told to remove.
	profile := map[string]any{"type": settings.Profile, "old": nil, "intermediate": nil, "modern": nil, "custom": nil}
	if settings.Profile == "" {
		profile["type"] = "Custom"
		profile["custom"] = map[string]any{"minTLSVersion": settings.MinVersion, "ciphers": settings.CipherSuites, "groups": nil}
	} else {
		profile[strings.ToLower(settings.Profile)] = map[string]any{}
	}
	suite.Must(Merge(ctx, ClusterTLSObject(), map[string]any{"tlsSecurityProfile": profile, "tlsAdherence": "StrictAllComponents"}, "spec"))
}

// FollowsClusterTLS sets three profiles in turn and then the cluster's own, and fails the spec unless the ports that are to follow do.
// No fixed settings pass: the first profile needs TLS 1.2, the second differs only in its suites, and the third refuses TLS 1.2.
func (h Health) FollowsClusterTLS(ctx context.Context, asked contract.TLS) {
	ginkgo.GinkgoHelper()
	original, _ := clusterProfile(ctx)
	demand := following(asked, original)
	var before ports.Scan
	asBefore := func(ctx context.Context) error {
		now := scan(ctx, demand.Parties()...)
		return errors.Join(result.Join(now.Keeps(before, demand, true)), suite.Inconclusive(now.Unasked))
	}
	HeldBefore(suite.Within(ctx, wait.CachesFilled, InTurn(h.Running, func(ctx context.Context) error {
		before = scan(ctx, demand.Parties()...)
		return before.Unasked
	})))
	// No profile can mend a port that is plaintext or missing, so that is not waited for.
	suite.Hold(held(before, following(asked, ports.Profile{Source: original.Source})))
	h.Signs = append(slices.Clone(h.Signs), asBefore)
	putBack := Borrow(ctx, ClusterTLSObject())
	h.WillDisrupt(ctx, putBack)

	// Go serves HTTP/2 only if it has these suites.
	narrow := []string{"ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-RSA-AES128-GCM-SHA256"}
	wider := append(slices.Clone(narrow), "ECDHE-ECDSA-AES256-GCM-SHA384", "ECDHE-RSA-AES256-GCM-SHA384")
	for _, settings := range []contract.TLSSettings{
		{MinVersion: "VersionTLS12", CipherSuites: wider},
		{MinVersion: "VersionTLS12", CipherSuites: narrow},
		{Profile: contract.ModernProfile},
	} {
		SetClusterTLS(ctx, settings)
		profile, _ := clusterProfile(ctx)
		profile.Exact = true
		suite.Await(ctx, "every port follows "+profile.Source, wait.WorkloadRolled, InTurn(h.Running, func(ctx context.Context) error {
			now := scan(ctx, demand.Parties()...)
			if err := held(now, following(asked, profile)); err != nil {
				return err
			}
			return result.Join(now.Keeps(before, demand, false))
		}))
	}
	suite.Must(putBack(ctx))
	suite.Await(ctx, "every port follows the profile back", wait.WorkloadRolled, InTurn(h.Running, asBefore))
}
