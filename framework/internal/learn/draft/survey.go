package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// strangers is the namespace of the stand-in that belongs nowhere.
const strangers = "wireproof-strangers"

// Subject is an operator that runs.
type Subject struct {
	Reader client.Reader
	// Of has its name, its platforms, and how it is installed.
	Of *contract.Contract
	// Shipped is what wireproof installed, if it did.
	Shipped kube.Objects
	// Answers reports whether a pod takes connections on a port.
	Answers func(context.Context, *corev1.Pod, contract.Port) bool
}

// Survey is a subject as it is before the user's command runs. What that command makes would not be there in another run,
// so it is a party only by its labels.
type Survey struct {
	*Draft

	subject    Subject
	footprint  *footprint.Footprint
	candidates []*candidate
	operands   []*operand.Group
	// index has the namespaces, and routes lead to the restricted candidates.
	index  *workload.Index
	routes []route
	// apiServerPort tells a call to the API server from another to its node.
	apiServerPort contract.Port
}

// Workloads finds a subject's: those that were shipped or are named, and all in their namespaces, but for one that operators usually share.
func (s Subject) Workloads(ctx context.Context) ([]workload.Ref, error) {
	named := footprint.Workloads(s.Of, s.Shipped)
	home := footprint.Footprint{}
	for _, ref := range named {
		home.Namespaces = append(home.Namespaces, ref.Key.Namespace)
	}
	if len(named) == 0 {
		home.Namespaces = []string{s.Of.Install.Namespace}
	}
	candidates, err := candidatesIn(ctx, s.Reader, "")
	var found []workload.Ref
	for _, r := range candidates {
		if home.Has(r.Namespace) || slices.Contains(named, r.Ref()) {
			found = append(found, r.Ref())
		}
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%w in %s; in a namespace that others share, name the operator with --operator",
			ErrNoSubject, strings.Join(slices.Compact(home.Namespaces), ", "))
	}
	return found, err
}

// ErrNoSubject is the user's to fix.
var ErrNoSubject = errors.New("there is no Deployment, DaemonSet or StatefulSet to restrict")

// Survey drafts all that the objects of some workloads imply.
func (s Subject) Survey(ctx context.Context, workloads []workload.Ref) (survey *Survey, err error) {
	survey = &Survey{Draft: newDraft(s.Of.Name, s.Of.Install), subject: s}
	survey.Platforms = s.Of.Platforms
	if survey.candidates, err = candidatesIn(ctx, s.Reader, ""); err != nil {
		return nil, err
	}
	if survey.index, err = workload.NewIndex(ctx, s.Reader); err != nil {
		return nil, err
	}
	if survey.footprint, err = footprint.Of(ctx, s.Reader, workloads, s.Shipped); err != nil {
		return nil, err
	}
	for _, r := range survey.candidates {
		if !slices.Contains(workloads, r.Ref()) {
			continue
		}
		party, why := r.asParty(), "which runs in the operator's namespace"
		party.Services = servicesOf(r, survey.footprint.Services)
		if survey.footprint.Shipped(r.Kind, r.Ref().Key) {
			why = "which came with the manifests"
		}
		survey.restrict(r, party, why)
	}
	if len(survey.restricted()) == 0 {
		return nil, fmt.Errorf("%w. %s", ErrNoSubject, strings.Join(survey.Remarks, " "))
	}
	survey.routes = routesOf(survey.footprint.Services, survey.restricted()...)
	survey.addDeniedPeers()
	for _, imply := range []func(context.Context) error{survey.addRoles, survey.addHooks, survey.addMetrics, survey.addConditions} {
		if err := imply(ctx); err != nil {
			return nil, err
		}
	}
	return survey, nil
}

func (s *Survey) restricted() []*candidate {
	return slices.DeleteFunc(slices.Clone(s.candidates), func(r *candidate) bool { return r.party == "" })
}

// servicesOf returns the ways to a workload through Services that have an address.
func servicesOf(r *candidate, all []corev1.Service) (services []contract.Service) {
	for _, route := range routesOf(all, r) {
		if route.port.Single() && route.service.Spec.ClusterIP != corev1.ClusterIPNone {
			name := contract.Name(client.ObjectKeyFromObject(route.service).String())
			services = append(services, contract.Service{Name: name, Port: route.exposed.Port, Target: route.port})
		}
	}
	return services
}

func (s *Survey) addDeniedPeers() {
	const why = "Added so that denials are tried: %s."
	s.party("neighbour", contract.Party{StandIn: &contract.StandIn{Namespace: s.restricted()[0].Namespace}}, why, "a pod beside the operator")
	s.party(s.Name+"-stranger", contract.Party{StandIn: &contract.StandIn{Namespace: strangers}}, why, "a pod of another namespace")
	s.party("outside", contract.Party{Outside: true}, why, "a host outside the cluster")
}
