package maas

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

// The fields of Config's spec, and the two modes.
const (
	scrapeInterval   = "limitadorScrapeInterval"
	egressMode       = "maasApiEgressNetworkPolicy"
	replacementRules = "networkPolicyEgressRules"
	additionalRules  = "networkPolicyAdditionalEgressRules"
	usageLogging     = "usageLogging"
	usageDashboard   = "usageMetricsDashboard"

	managed  = "Managed"
	disabled = "Disabled"
)

// A witness may have to wait until the namespace of an earlier one is deleted.
var probesTraffic = suite.NeedsStill(suite.APIs)

// changesConfig labels a spec that writes Config. There is one Config, so these take turns.
func changesConfig(area, level string) Labels {
	labels := slices.Concat(Label(area, level), suite.Changes("config"), suite.NeedsStill(suite.TheSubject))
	if area == "traffic" {
		labels = append(labels, probesTraffic...)
	}
	return labels
}

// settings is a whole spec of Config. It is a map so that it can say what a Go type cannot: empty, absent or invalid.
type settings map[string]any

var noSpec settings

func specOf(object *unstructured.Unstructured) settings {
	spec, _ := object.Object["spec"].(map[string]any)
	return spec
}

func (s settings) String() string {
	if s == nil {
		return "no spec"
	}
	return "the spec " + asJSON(s)
}

func (s settings) hasRules() bool {
	replacement, _ := s[replacementRules].([]any)
	additional, _ := s[additionalRules].([]any)
	return len(replacement)+len(additional) > 0
}

func writeSpec(ctx context.Context, spec settings) error {
	return checks.Replace(ctx, config.object(), "/spec", spec)
}

// configure replaces the spec of Config. What the CRD refuses is for the admission specs to judge.
func configure(ctx context.Context, spec settings) {
	GinkgoHelper()
	suite.Must(writeSpec(ctx, spec))
}

// borrowConfig has the spec of Config put back when the spec ends, and returns it.
func borrowConfig(ctx context.Context) settings {
	GinkgoHelper()
	checks.Borrow(ctx, config.object())
	return specOf(config.mustRead(ctx))
}

// dropPolicy resets through Disabled, since a controller may keep rules that were merely cleared.
// It deletes a policy that Disabled leaves, so that only M-NET-6 fails for that.
func dropPolicy(ctx context.Context) error {
	if err := writeSpec(ctx, settings{egressMode: disabled}); err != nil {
		return err
	}
	policy := egressPolicy()
	err := suite.Within(ctx, suite.Reconciled, func(ctx context.Context) error {
		if policy.isGone(ctx) == nil {
			return nil
		}
		return configSeen(ctx)
	})
	return errors.Join(err, client.IgnoreNotFound(suite.Cluster().Delete(ctx, policy.object())))
}

func configSeen(ctx context.Context) error { return config.meets(observed(ready))(ctx) }

// awaitSeen comes before every claim that something does not happen.
func awaitSeen(ctx context.Context) {
	GinkgoHelper()
	if err := suite.Within(ctx, suite.Reconciled, configSeen); err != nil {
		suite.Must(fmt.Errorf("nothing shows that the controller has seen the change: %w", err))
	}
}

// catchUp configures a spec and waits until the controller has seen it, and so all that came before: until then,
// what a spec reads may be left from the one before. Another interval comes first, to make a new generation.
// It goes again at once, or its change would cover for a field that the controller ignores in the next.
func catchUp(ctx context.Context, spec settings) {
	GinkgoHelper()
	distinct := settings{}
	maps.Copy(distinct, spec)
	distinct[scrapeInterval] = fmt.Sprintf("30s%dms", config.mustRead(ctx).GetGeneration()%1000)
	for _, next := range []settings{distinct, spec} {
		configure(ctx, next)
		awaitSeen(ctx)
	}
}

// remains fails the spec unless a check passes throughout the quiet window.
func remains(ctx context.Context, what string, check suite.Check) {
	GinkgoHelper()
	By("holding that " + what)
	if err := suite.Throughout(ctx, quietWindow, check); err != nil {
		suite.Hold(fmt.Errorf("expected that %s, but %w", what, err))
	}
	suite.Notef("held for %s: %s", quietWindow, what)
}
