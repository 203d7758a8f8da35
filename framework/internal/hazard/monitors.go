package hazard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/monitor"
)

const serviceMonitor, podMonitor = "ServiceMonitor", "PodMonitor"

// target is some pods that a monitor selects, through a Service if it is a ServiceMonitor.
type target struct {
	service *corev1.Service
	pods    []*workload.Workload
}

// scrape is one endpoint of a monitor, followed to one workload.
type scrape struct {
	monitor.Endpoint
	by      result.Object
	service *corev1.Service
	to      *workload.Workload
	port    contract.Port
}

func brokenScrapes(ctx context.Context, s *survey) {
	s.have(&kube.NotCollectedError{Kind: "ServiceMonitor and PodMonitor"})
	var scrapes []scrape
	for _, kind := range []string{serviceMonitor, podMonitor} {
		monitors, err := monitor.List(ctx, s.Reader, kind, metav1.NamespaceAll)
		if !s.have(err) {
			return
		}
		for i := range monitors {
			scrapes = append(scrapes, s.followMonitor(ctx, &monitors[i])...)
		}
	}
	if len(scrapes) == 0 {
		return
	}
	evaluators, scrapers := s.evaluators(ctx), s.scrapers(ctx)
	for _, one := range scrapes {
		if len(evaluators) > 0 {
			s.closedScrape(ctx, evaluators[0], one, scrapers)
		}
		s.unverifiedScrape(ctx, one)
	}
}

func monitorObject(m *monitor.Monitor) result.Object {
	return result.Object{Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}
}

func namespacesOf(m *monitor.Monitor) []string {
	if names := m.Spec.NamespaceSelector.MatchNames; len(names) > 0 {
		return names
	}
	return []string{m.Namespace}
}

func (s *survey) targetsOf(ctx context.Context, m *monitor.Monitor) (targets []target) {
	selector, everywhere := &m.Spec.Selector, m.Spec.NamespaceSelector.Any
	var services []*corev1.Service
	var pods []*workload.Workload
	switch {
	case everywhere && m.Kind == podMonitor:
		pods = s.anywhere(ctx, selector)
	case everywhere:
		services, _ = s.ServicesLabelled(ctx, selector)
	}
	for i := 0; !everywhere && i < len(namespacesOf(m)); i++ {
		namespace := namespacesOf(m)[i]
		if m.Kind == podMonitor {
			some, err := s.matching(ctx, namespace, selector)
			s.checked, pods = s.have(err) || s.checked, append(pods, some...)
			continue
		}
		all, err := s.Services(ctx, namespace)
		s.checked = s.have(err) || s.checked
		for j := range all {
			if netpol.Selects(selector, all[j].Labels) {
				services = append(services, &all[j])
			}
		}
	}
	if len(pods) > 0 {
		targets = []target{{pods: oneOfEach(pods)}}
	}
	for _, service := range services {
		all, _ := s.Workloads(ctx, service.Namespace)
		targets = append(targets, target{service, oneOfEach(all.Behind(service))})
	}
	return targets
}

func (s *survey) followMonitor(ctx context.Context, m *monitor.Monitor) (scrapes []scrape) {
	targets := s.targetsOf(ctx, m)
	if len(targets) == 0 {
		s.emptyMonitor(ctx, m)
		return nil
	}
	s.checked = true
	endpoints := slices.Concat(m.Spec.Endpoints, m.Spec.PodEndpoints)
	var dead []monitor.Endpoint
	for _, e := range endpoints {
		if portOf(e) == "" || relabels(e, "__address__") {
			continue
		}
		exists, before := false, len(scrapes)
		for _, t := range targets {
			found, hasPort := s.followEndpoint(scrape{Endpoint: e, by: monitorObject(m), service: t.service}, t)
			scrapes, exists = append(scrapes, found...), exists || hasPort
		}
		if !exists {
			dead = append(dead, e)
		}
		// Which of several is kept is not worked out.
		if len(scrapes) > before+1 && relabels(e, "keep", "drop", "Keep", "Drop") {
			scrapes = scrapes[:before]
		}
	}
	// A monitor may list the names that several versions give the port, or be for more than the input has.
	isBlind := len(dead) == len(endpoints) && requiresALabel(&m.Spec.Selector) && !m.Spec.NamespaceSelector.Any
	for _, e := range dead {
		s.reportDeadEndpoint(m, e, targets[0], isBlind)
	}
	return scrapes
}

// portOf is empty for an endpoint that takes every port.
func portOf(e monitor.Endpoint) string {
	if number := cmp.Or(e.PortNumber, e.TargetPort.IntVal); e.Port == "" && number != 0 {
		return fmt.Sprint(number)
	}
	return cmp.Or(e.Port, e.TargetPort.StrVal)
}

// relabels reports whether an endpoint has a relabeling with one of some actions or targets.
func relabels(e monitor.Endpoint, words ...string) bool {
	for _, step := range e.Relabelings {
		if slices.Contains(words, step.Action) || slices.Contains(words, step.TargetLabel) {
			return true
		}
	}
	return false
}

// followEndpoint completes a scrape for each of a target's workloads. The port counts as existing if that is not known.
func (s *survey) followEndpoint(one scrape, t target) (scrapes []scrape, exists bool) {
	if t.service == nil || one.Port == "" {
		for _, one.to = range t.pods {
			if at := slices.IndexFunc(one.to.Ports, one.Scrapes); at >= 0 {
				one.port = contract.TCP(one.to.Ports[at].ContainerPort)
				scrapes = append(scrapes, one)
			}
		}
		return scrapes, len(scrapes) > 0 || len(t.pods) == 0
	}
	at := slices.IndexFunc(t.service.Spec.Ports, func(exposed corev1.ServicePort) bool { return exposed.Name == one.Port })
	if at < 0 {
		return nil, false
	}
	exposed := t.service.Spec.Ports[at]
	for _, one.to = range t.pods {
		if port, found := workload.TargetPort(exposed, one.to.Endpoint); found {
			one.port = port
			scrapes = append(scrapes, one)
		}
	}
	if service := serviceObject(t.service); len(scrapes) == 0 && len(t.pods) > 0 {
		s.reportUndeclaredTarget(fmt.Sprintf("%s, which %s scrapes,", title(service), title(one.by)), service, exposed, t.pods[0])
	}
	return scrapes, true
}

func (s *survey) reportDeadEndpoint(m *monitor.Monitor, e monitor.Endpoint, t target, isBlind bool) {
	var holder result.Object
	var names []string
	fix := "Give the endpoint the name of a port that the container declares, or declare that one."
	if t.service != nil && e.Port != "" {
		holder, fix = serviceObject(t.service), "Set the endpoint's port to the name that the Service gives it, which need not be the container's."
		for _, exposed := range t.service.Spec.Ports {
			names = append(names, exposed.Name)
		}
	} else {
		holder = t.pods[0].Object()
		for _, declared := range t.pods[0].Ports {
			names = append(names, declared.Name)
		}
	}
	isContainers := slices.ContainsFunc(t.pods, func(w *workload.Workload) bool { return slices.ContainsFunc(w.Ports, e.Scrapes) })
	isSlip := slices.ContainsFunc(names, func(name string) bool { return isMisspelt(portOf(e), name) })
	if isBlind || isContainers || isSlip {
		s.report(
			fmt.Sprintf("%s scrapes the port %s, which %s does not have (its named ports: %s), so that is never scraped.",
				title(monitorObject(m)), portOf(e), title(holder), cmp.Or(prose.Few(names, 5), "none")),
			fix, monitorObject(m), holder)
	}
}

// emptyMonitor needs a sign of a slip, since what a monitor is for may be installed apart from it.
func (s *survey) emptyMonitor(ctx context.Context, m *monitor.Monitor) {
	namespace, selector, object := namespacesOf(m)[0], &m.Spec.Selector, monitorObject(m)
	if m.Spec.NamespaceSelector.Any || len(namespacesOf(m)) > 1 || s.mayBeUnread(namespace, selector) ||
		s.Dump.MayHide("Service", client.ObjectKey{Namespace: namespace}) {
		return
	}
	what, fix, missed := "pod or workload", fixSelector, s.missedPods
	if m.Kind == serviceMonitor {
		what, fix, missed = "Service", "Give the Service itself the labels that the selector asks for, or correct the selector.", s.missedServices
	}
	hint, isMistake, other := missed(ctx, m)
	matchesNone := fmt.Sprintf("%s: its selector %s matches no %s of %s", title(object), metav1.FormatLabelSelector(selector), what, namespace)
	// A cluster's dump may leave out what the namespace has.
	_, err := s.Services(ctx, namespace)
	if hint == "" && other.Name != "" && (err == nil || !kube.IsStored(m)) {
		s.report(fmt.Sprintf("%s, which is all that it looks in, though it would match %s.", matchesNone, title(other)),
			fmt.Sprintf("List %s in its namespaceSelector.matchNames.", other.Namespace), object, other)
	} else if hint != "" || isMistake && (namespace == m.Namespace || kube.IsStored(m)) {
		s.report(matchesNone+hint+".", fix, object)
	}
}

// missedPods returns the near miss if there is one, whether the selector should match anyway, and what it would match in another namespace.
func (s *survey) missedPods(ctx context.Context, m *monitor.Monitor) (hint string, isMistake bool, other result.Object) {
	namespace, selector := namespacesOf(m)[0], &m.Spec.Selector
	if w := s.elsewhere(ctx, namespace, selector); w != nil {
		other = w.Object()
	}
	all, _ := s.Workloads(ctx, namespace)
	if !s.shouldMatch(ctx, selector, all) {
		return "", false, other
	}
	return nearMiss(selector, all), usesKnownKeys(selector, all), other
}

// missedServices is missedPods for a ServiceMonitor.
func (s *survey) missedServices(ctx context.Context, m *monitor.Monitor) (hint string, isMistake bool, other result.Object) {
	namespace, selector := namespacesOf(m)[0], &m.Spec.Selector
	hasPort := func(service *corev1.Service) bool {
		return slices.ContainsFunc(service.Spec.Ports, func(exposed corev1.ServicePort) bool {
			return slices.ContainsFunc(m.Spec.Endpoints, func(e monitor.Endpoint) bool { return e.Port == exposed.Name })
		})
	}
	labelled, _ := s.ServicesLabelled(ctx, selector)
	if at := slices.IndexFunc(labelled, func(service *corev1.Service) bool {
		return s.areApart(namespace, service.Namespace) && hasPort(service)
	}); at >= 0 {
		other = serviceObject(labelled[at])
	}
	services, _ := s.Services(ctx, namespace)
	unknownKeys := maps.Clone(selector.MatchLabels)
	for i := range services {
		service := &services[i]
		if label := misspeltLabel(selector, service.Labels); label != "" {
			return fmt.Sprintf("; %s has %s", title(serviceObject(service)), label), true, other
		}
		if hasPort(service) && netpol.Selects(selector, service.Spec.Selector) {
			return fmt.Sprintf("; %s selects pods by those labels, but does not have them", title(serviceObject(service))), true, other
		}
		maps.DeleteFunc(unknownKeys, func(key, _ string) bool { return service.Labels[key] != "" })
	}
	return "", len(services) > 0 && len(unknownKeys) == 0 && !s.mayBeMade(ctx, namespace, selector), other
}
