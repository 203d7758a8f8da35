package hazard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

func brokenRoute(ctx context.Context, s *survey, one *server) {
	service, first := one.serviceObject(), one.callers[0].Object()
	called := fmt.Sprintf("%s, which %s calls,", title(service), one.calledBy())
	if one.Service.Name == "" || s.isHidden(one) || s.inOtherNamespace(ctx, one, called) {
		return
	}
	s.checked = s.have(one.gap) || s.checked
	switch {
	case one.found == nil && one.gap != nil:
	case one.found == nil:
		services, _ := s.Services(ctx, one.Service.Namespace)
		var names []string
		for i := range services {
			names = append(names, services[i].Name)
		}
		s.report(
			called+" does not exist"+cmp.Or(spelling.Hint(one.Service.Name, names), "."),
			"Correct the Service's name and namespace, or remove what calls it.", first)
	case one.found.Spec.Type == corev1.ServiceTypeExternalName:
	case one.exposed == nil:
		var ports []string
		for _, port := range one.found.Spec.Ports {
			ports = append(ports, workload.PortOf(port).String())
		}
		which := "port"
		if one.Port.Number == apihook.DefaultPort {
			which = "the default port"
		}
		s.report(fmt.Sprintf("%s calls %s %d of %s, which has only %s.", one.calledBy(), which, one.Port.Number, title(service), strings.Join(ports, ", ")),
			"Give the Service's port, not the pod's, in the caller's service.port, or add that port to the Service.", first, service)
	case len(one.found.Spec.Selector) == 0 || one.gap != nil:
	case len(one.backends) == 0:
		all, _ := s.Workloads(ctx, one.Service.Namespace)
		if kube.IsStored(one.found) || s.shouldMatch(ctx, asSelector(one.found.Spec.Selector), all) {
			s.report(fmt.Sprintf("%s has the selector %s, which matches no pod or workload.", called, labels.Set(one.found.Spec.Selector)),
				"Make the selector match the labels of the server's pods.", service, first)
		}
	case !slices.ContainsFunc(one.backends, func(w *workload.Workload) bool { return w.Serves(one.found) }):
		down := one.backends[0]
		s.report(
			fmt.Sprintf("%s has no pod to answer: %s %s.", called, down.Title(), down.State),
			"Get a pod of it to be Ready; its events and log say why none is.", down.Object(), service, first)
	default:
		wrongBackends(s, one, called)
	}
}

// isHidden reports whether the missing link of a chain may be in what could not be read.
func (s *survey) isHidden(one *server) bool {
	if one.found == nil {
		return s.Dump.MayHide("Service", one.Service)
	}
	return one.exposed != nil && len(one.backends) == 0 && s.mayBeUnread(one.Service.Namespace, asSelector(one.found.Spec.Selector))
}

// inOtherNamespace reports a missing link that another namespace has.
// In a cluster it needs a surer sign than in manifests, since many operators name and label their objects alike.
func (s *survey) inOtherNamespace(ctx context.Context, one *server, called string) (reported bool) {
	first, namespace := one.callers[0], one.Service.Namespace
	if s.Dump != nil && (s.Dump.IsMustGather() || s.isEmbedded(first.Object())) {
		return false
	}
	if one.found == nil {
		namesakes, _ := s.ServicesNamed(ctx, one.Service.Name)
		at := slices.IndexFunc(namesakes, func(other *corev1.Service) bool { return !first.Stored && s.areApart(namespace, other.Namespace) })
		if at >= 0 {
			other := serviceObject(namesakes[at])
			s.report(fmt.Sprintf("%s does not exist, but %s does.", called, title(other)),
				fmt.Sprintf("Set the caller's service.namespace to %s, and have the certificate issued for that name.", other.Namespace),
				first.Object(), other)
		}
		return at >= 0
	}
	if len(one.backends) > 0 || !workload.HasSelector(one.found) {
		return false
	}
	selector := asSelector(one.found.Spec.Selector)
	all, _ := s.Workloads(ctx, namespace)
	w := s.elsewhere(ctx, namespace, selector)
	if w == nil || len(all.Selected(selector)) > 0 || nearMiss(selector, all) != "" || s.isForOperands(ctx, namespace, selector) {
		return false
	}
	if first.Stored && !slices.Contains(w.Secrets, openShiftAnnotation(one.found.Annotations, servingSecret)) {
		return false
	}
	s.report(
		fmt.Sprintf("%s selects %s, which no pod or workload of its namespace has. %s does, but a Service leads to no other namespace.",
			called, labels.Set(one.found.Spec.Selector), w.Title()),
		fmt.Sprintf("Move the Service to %s, and name that namespace in its callers and its certificate.", w.Namespace),
		one.serviceObject(), w.Object(), first.Object())
	return true
}

func (s *survey) reportUndeclaredTarget(called string, service result.Object, exposed corev1.ServicePort, w *workload.Workload) {
	s.report(fmt.Sprintf("%s sends to the port named %s, which %s does not declare.", called, exposed.TargetPort.String(), w.Title()),
		"Give the targetPort the name or number of the container's port.", service, w.Object())
}

// wrongBackends needs a sign that a pod does not listen, since it may on a port that it does not declare.
func wrongBackends(s *survey, one *server, called string) {
	service := one.serviceObject()
	serves := func(w *workload.Workload) bool {
		port, found := workload.TargetPort(*one.exposed, w.Endpoint)
		return found && slices.ContainsFunc(w.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port.Number })
	}
	someServe := slices.ContainsFunc(one.backends, serves)
	for _, w := range oneOfEach(one.backends) {
		port, found := workload.TargetPort(*one.exposed, w.Endpoint)
		likely := slices.IndexFunc(w.Ports, func(p corev1.ContainerPort) bool {
			return (strings.Contains(p.Name, "webhook") || p.Name == "https") &&
				!slices.ContainsFunc(one.found.Spec.Ports, func(exposed corev1.ServicePort) bool {
					other, _ := workload.TargetPort(exposed, w.Endpoint)
					return other.Number == p.ContainerPort
				})
		})
		switch {
		// A pod that lacks a named port is left out of the Service's endpoints.
		case serves(w), !found && someServe:
		case !found:
			s.reportUndeclaredTarget(called, service, *one.exposed, w)
		case someServe:
			s.report(fmt.Sprintf("%s also selects %s, which does not declare %d, so some calls may be refused.", called, w.Title(), port.Number),
				"Add a label to the Service's selector that only the server's pods have.", service, w.Object())
		case likely >= 0:
			s.report(
				fmt.Sprintf("%s sends to port %d, but %s declares %s as %d.",
					called, port.Number, w.Title(), w.Ports[likely].Name, w.Ports[likely].ContainerPort),
				"Set the targetPort to the port that the server listens on.", service, w.Object())
		}
	}
}

// oneOfEach keeps one of the pods that have the same owner and labels.
func oneOfEach(all []*workload.Workload) []*workload.Workload {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(all), func(w *workload.Workload) bool {
		key := w.Owner.String() + "/" + labels.Set(w.Labels).String()
		repeated := seen[key] && w.Owner.Kind != ""
		seen[key] = true
		return repeated
	})
}
