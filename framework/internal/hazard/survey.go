package hazard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// survey is the state of one run of a check.
type survey struct {
	*inventory.Inventory
	now      time.Time
	findings []result.Finding
	// checked is set once anything has been judged, and missing says why the
	// first thing was not.
	checked          bool
	missing, failure error

	// unread says which policy might have made a finding, had it been understood.
	unread error
	// policies are by namespace.
	policies   map[string][]*networkingv1.NetworkPolicy
	selections workload.Memo[[]*workload.Workload]
	said       map[string]bool

	// These are by namespace.
	wideOpen        workload.Memo[[]*networkingv1.NetworkPolicy]
	openersByPort   workload.Memo[map[string][]opener]
	writersBySecret workload.Memo[map[string][]writer]
	requests        map[string][]certManagerCertificate
	// requestsByName has each under its own name, and under each of its DNS names.
	requestsByName map[string][]certManagerCertificate
	// clusterRoles are all of them, under no key.
	clusterRoles workload.Memo[[]rbacv1.ClusterRole]
}

// have reports whether a read succeeded, and records why not.
func (s *survey) have(err error) bool {
	if kube.IsNotCollected(err) {
		s.missing = cmp.Or(s.missing, err)
	} else {
		s.failure = cmp.Or(s.failure, err)
	}
	return err == nil
}

func (s *survey) result() ([]result.Finding, error) {
	switch {
	case s.failure != nil:
		return nil, s.failure
	case !s.checked && len(s.findings) == 0:
		return nil, cmp.Or(s.unread, s.missing)
	default:
		return s.findings, s.unread
	}
}

// passOver records that a connection is not reported, if that rests on a policy that was not understood.
func (s *survey) passOver(unread []netpol.Unread) {
	if s.unread == nil && len(unread) > 0 {
		s.unread = errors.New(unread[0].String())
	}
}

// report adds a finding, once. The object to change comes first.
func (s *survey) report(message, fix string, objects ...result.Object) {
	if !s.said[message] {
		s.said[message] = true
		s.findings = append(s.findings, result.Finding{Message: message, Fix: fix, Objects: objects})
	}
}

// reportIn adds a finding about a field of a policy.
func (s *survey) reportIn(policy *networkingv1.NetworkPolicy, field, message, fix string, others ...result.Object) {
	object := policyObject(policy)
	if s.Dump != nil {
		object.Location = s.Dump.Locate(object, field)
	}
	s.report(title(object)+": "+message, fix, append([]result.Object{object}, others...)...)
}

func policyObject(policy *networkingv1.NetworkPolicy) result.Object {
	return result.Object{Kind: "NetworkPolicy", Namespace: policy.Namespace, Name: policy.Name}
}

func serviceObject(service *corev1.Service) result.Object {
	return result.Object{Kind: "Service", Namespace: service.Namespace, Name: service.Name}
}

func title(object result.Object) string {
	return object.Kind + " " + strings.TrimPrefix(object.Namespace+"/"+object.Name, "/")
}

func ruleField(rule netpol.Rule) string {
	return fmt.Sprintf("spec.%s[%d]", strings.ToLower(string(rule.Direction)), rule.Index)
}

func peerField(rule netpol.Rule, index int) string {
	return fmt.Sprintf("%s.%s[%d]", ruleField(rule), netpol.Preposition(rule.Direction), index)
}

func eachPolicy(checks ...func(context.Context, *survey, *networkingv1.NetworkPolicy)) func(context.Context, *survey) {
	return func(ctx context.Context, s *survey) {
		var err error
		if s.policies, err = s.NetworkPolicies(ctx); !s.have(err) {
			return
		}
		for _, namespace := range slices.Sorted(maps.Keys(s.policies)) {
			for _, policy := range s.policies[namespace] {
				for i := 0; i < len(checks) && s.failure == nil; i++ {
					checks[i](ctx, s, policy)
				}
			}
		}
	}
}
