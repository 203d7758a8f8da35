package hazard

import (
	"cmp"
	"context"
	"fmt"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/offline/dump"
)

// survey is the tally of one run of a check.
type survey struct {
	findings []string
	// checked is set once anything has been judged, and missing says why the
	// first thing was not.
	checked          bool
	missing, failure error
}

// have reports whether a read succeeded, and records why not.
func (s *survey) have(err error) bool {
	if dump.IsNotCollected(err) {
		s.missing = cmp.Or(s.missing, err)
	} else {
		s.failure = cmp.Or(s.failure, err)
	}
	return err == nil
}

func (s *survey) result() ([]string, error) {
	switch {
	case s.failure != nil:
		return nil, s.failure
	case !s.checked && len(s.findings) == 0:
		return nil, s.missing
	default:
		return s.findings, nil
	}
}

// policySurvey is a survey of NetworkPolicies.
type policySurvey struct {
	survey
	*inventory
	// policies are by namespace.
	policies map[string][]*networkingv1.NetworkPolicy
}

func (s *policySurvey) report(policy *networkingv1.NetworkPolicy, format string, args ...any) {
	s.findings = append(s.findings, fmt.Sprintf("NetworkPolicy %s/%s: ", policy.Namespace, policy.Name)+fmt.Sprintf(format, args...))
}

func eachPolicy(check func(context.Context, *policySurvey, *networkingv1.NetworkPolicy)) func(context.Context, client.Reader, time.Time) ([]string, error) {
	return func(ctx context.Context, reader client.Reader, _ time.Time) ([]string, error) {
		var list networkingv1.NetworkPolicyList
		if err := reader.List(ctx, &list); err != nil {
			return nil, err
		}
		known, err := newInventory(ctx, reader)
		if err != nil {
			return nil, err
		}
		s := &policySurvey{inventory: known, policies: map[string][]*networkingv1.NetworkPolicy{}}
		for i := range list.Items {
			policy := &list.Items[i]
			s.policies[policy.Namespace] = append(s.policies[policy.Namespace], policy)
		}
		for i := 0; i < len(list.Items) && s.failure == nil; i++ {
			check(ctx, s, &list.Items[i])
		}
		return s.result()
	}
}
