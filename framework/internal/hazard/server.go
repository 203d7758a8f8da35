package hazard

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// server is an address that the API server calls, followed as far as the input goes.
type server struct {
	apihook.Address
	callers []apihook.Hook
	// Each of these is unset where the chain breaks before it. gap is set if that is because the rest was not collected.
	found    *corev1.Service
	exposed  *corev1.ServicePort
	backends []*workload.Workload
	gap      error
	// awaitsIssue is set if a certificate that is yet to be issued counts. trustedSecret is one whose CA its client takes.
	awaitsIssue   bool
	trustedSecret string
}

var listers = []apihook.Lister{apihook.APIServices, apihook.ValidatingWebhooks, apihook.MutatingWebhooks, apihook.ConversionWebhooks}

func eachServer(checks ...func(context.Context, *survey, *server)) func(context.Context, *survey) {
	return func(ctx context.Context, s *survey) {
		var servers []*server
		s.have(&kube.NotCollectedError{Kind: "Webhook and APIService"})
		for _, list := range listers {
			callers, err := list(ctx, s.Reader)
			s.checked = s.have(err) || s.checked
			for _, c := range callers {
				i := slices.IndexFunc(servers, func(known *server) bool { return known.Address == c.Address })
				if i < 0 {
					i, servers = len(servers), append(servers, s.follow(ctx, c.Address))
				}
				servers[i].callers = append(servers[i].callers, c)
			}
		}
		if len(servers) > 0 {
			s.checked, s.missing = false, nil
		}
		for _, one := range servers {
			for _, check := range checks {
				check(ctx, s, one)
			}
		}
	}
}

func (s *survey) follow(ctx context.Context, to apihook.Address) *server {
	one := &server{Address: to}
	if to.Service.Name == "" {
		return one
	}
	one.found, one.gap = s.Service(ctx, to.Service)
	if one.found != nil {
		all, err := s.Workloads(ctx, to.Service.Namespace)
		one.exposed, one.backends, one.gap = workload.Exposed(one.found, to.Port), all.Behind(one.found), err
	}
	s.have(kube.IgnoreNotCollected(one.gap))
	return one
}

// calledBy reads like "ValidatingWebhookConfiguration widgets (with 2 more)".
func (one *server) calledBy() string {
	var objects []result.Object
	for _, c := range one.callers {
		objects = append(objects, c.Object())
	}
	return firstAndCount(objects)
}

func (one *server) serviceObject() result.Object {
	return result.Object{Kind: "Service", Namespace: one.Service.Namespace, Name: one.Service.Name}
}
