package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
	"github.com/wireproof/wireproof/framework/suite"
)

// AdmissionWebhooks passes when each of the subject's answers the real API server, through its Service and on every replica.
func AdmissionWebhooks(ctx context.Context) error {
	return hooksAnswer(ctx, "admission webhook", apihook.AdmissionWebhooks, "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
}

// ConversionWebhooks is AdmissionWebhooks for the subject's CRDs, between each served version and the stored one.
func ConversionWebhooks(ctx context.Context) error {
	return hooksAnswer(ctx, "CRD with versions that a webhook converts", apihook.ConversionWebhooks, "CustomResourceDefinition")
}

// APIServices is AdmissionWebhooks for the APIs that the subject serves through the aggregator.
func APIServices(ctx context.Context) error {
	return hooksAnswer(ctx, "APIService", apihook.APIServices, "APIService")
}

// WebhookConfigurations names those that call a Service.
func WebhookConfigurations(ctx context.Context, service contract.Name) (found []*unstructured.Unstructured) {
	hooks, err := apihook.AdmissionWebhooks(ctx, suite.Objects())
	suite.Must(err)
	hooks = slices.DeleteFunc(hooks, func(hook apihook.Hook) bool { return hook.Service != service.Key() })
	for _, hook := range slices.CompactFunc(hooks, func(a, b apihook.Hook) bool { return a.Object() == b.Object() }) {
		found = append(found, suite.Object("admissionregistration.k8s.io/v1", hook.Kind, contract.Name(hook.Name)))
	}
	return found
}

// route is one port of one Service, with the hooks that call it.
type route struct {
	hooks    []apihook.Hook
	replicas []workload.Backend
}

// routes returns those of the subject's hooks whose Service leads to listeners, and tallies what is wrong with the rest.
func (t *tally) routes(ctx context.Context, list apihook.Lister) (routes []route, err error) {
	subject, err := findFootprint(ctx)
	if err != nil {
		return nil, err
	}
	hooks, err := subject.Hooks(ctx, suite.Cluster(), list)
	for len(hooks) > 0 {
		first := hooks[0]
		alike := func(hook apihook.Hook) bool { return hook.Service == first.Service && hook.Port == first.Port }
		sharing := slices.DeleteFunc(slices.Clone(hooks), func(hook apihook.Hook) bool { return !alike(hook) })
		hooks = slices.DeleteFunc(hooks, alike)
		var own tally
		if first.Service.Name == "" {
			own.inconclusive(errors.New("its URL may lead out of the cluster, so it is not tried"))
		} else if replicas := own.listeners(ctx, subject, first.Service, first.Port); replicas != nil {
			routes = append(routes, route{sharing, replicas})
		}
		who := first.Title
		if len(sharing) > 1 {
			who += fmt.Sprintf(", and %d more,", len(sharing)-1)
		}
		for _, failure := range own.failures {
			t.fail(fmt.Errorf("%s cannot be called: %w", who, failure))
		}
		for _, cause := range own.unproved {
			t.inconclusive(fmt.Errorf("%s is not proved: %w", who, cause))
		}
	}
	return routes, suite.Inconclusive(err)
}

func hooksAnswer(ctx context.Context, what string, list apihook.Lister, kinds ...string) error {
	var found tally
	routes, err := found.routes(ctx, list)
	if err != nil {
		return err
	}
	found.shippedAreThere(ctx, kinds...)
	caller := apicall.NewCaller(ginkgorun.Current().Cluster(), suite.Contract())
	var calls []apicall.Call
	var direct []apicall.Direct
	var behind [][]workload.Backend
	for _, route := range routes {
		planned, err := caller.Plan(route.hooks)
		found.inconclusive(err)
		calls = append(calls, planned...)
		for _, call := range planned {
			behind = append(behind, route.replicas)
			for _, replica := range route.replicas {
				direct = append(direct, apicall.Direct{Call: call, Replica: replica})
			}
		}
	}
	outcomes := caller.ThroughServices(ctx, calls)
	for i, outcome := range outcomes {
		found.call(ctx, outcome, calls[i], "through the Service "+calls[i].Hook.Service.String(), behind[i]...)
	}
	for i, outcome := range caller.OnReplicas(ctx, direct) {
		found.call(ctx, outcome, direct[i].Call, "on "+direct[i].Replica.String(), direct[i].Replica)
	}
	if err := found.errOrNothing(len(calls) > 0, "the subject has no "+what); err != nil {
		return err
	}
	for i, call := range calls {
		if outcomes[i] != nil {
			note("%s is reached; %v", call, outcomes[i])
		} else {
			note("%s answered through the Service %s, and on each replica", call, call.Hook.Service)
		}
	}
	return nil
}

func (t *tally) call(ctx context.Context, outcome error, call apicall.Call, where string, replicas ...workload.Backend) {
	if errors.Is(outcome, apicall.ErrUnproved) {
		t.inconclusive(fmt.Errorf("%s was called %s, and %w", call, where, outcome))
	} else if apicall.IsFailure(outcome) {
		t.unanswered(ctx, fmt.Errorf("%s does not answer the API server %s: %w", call, where, outcome), replicas...)
	}
}

// CABundles passes when the caBundle of each of the subject's webhooks and APIServices verifies what every replica serves,
// for the name that the API server uses. It makes no difference who issued the certificate.
func CABundles(ctx context.Context) error {
	var unreachable, found tally
	routes, err := unreachable.routes(ctx, apihook.All)
	if err != nil {
		return err
	}
	// That a Service leads nowhere says nothing of a caBundle, and is for other checks to report.
	found.unproved = slices.Concat(unreachable.failures, unreachable.unproved)
	for _, route := range routes {
		bundles, host := certificate.Bundles{}, route.hooks[0].Host
		for _, hook := range route.hooks {
			if !hook.Verifies() {
				found.fail(fmt.Errorf("%s has insecureSkipTLSVerify, so nothing verifies what is served", hook.Title))
			} else {
				bundles[hook.Title] = hook.CABundle
			}
		}
		found.fail(bundles.Verify(host, found.served(ctx, route.replicas, host)...))
	}
	return found.errOrNothing(len(routes) > 0, "the subject has no webhook and no APIService")
}

// served shakes hands from inside each replica, where no policy can stand in the way.
func (t *tally) served(ctx context.Context, replicas []workload.Backend, host string) (served []certificate.Seen) {
	for _, replica := range replicas {
		member := party.MemberOf(replica.Pod)
		reply, err := ask(ctx, member, agentapi.Request{Handshake: &agentapi.Handshake{Address: member.At(replica.Port), ServerName: host}})
		switch chain, unread := reply.Certificates(); {
		case err != nil:
			t.inconclusive(err)
		case unread != nil:
			t.fail(fmt.Errorf("%s serves no certificate: %w", replica, unread))
		default:
			served = append(served, certificate.Seen{Source: replica.String(), Chain: chain})
			certificate.Record(served[len(served)-1])
		}
	}
	return served
}
