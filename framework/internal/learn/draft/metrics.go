package draft

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/monitor"
)

// addMetrics lets Prometheus call each port that a monitor, an annotation or a name gives to metrics.
func (s *Survey) addMetrics(ctx context.Context) error {
	allow := func(r *candidate, port contract.Port, why string) {
		// An operand may be gone by now, so its word is taken.
		pods := r.Ref().Among(s.footprint.Pods)
		if port == contract.TCP(port.Number) && (r.group != nil || len(pods) > 0 && s.subject.Answers(ctx, &pods[0], port)) {
			s.allow(s.prometheus(r.Namespace), r.party, port, "implied by %s.", why)
		}
	}
	for _, route := range s.routes {
		service := route.service
		isForMetrics := isMetrics(service.Name) || service.Annotations["prometheus.io/scrape"] == "true"
		if isMetrics(route.exposed.Name) || len(service.Spec.Ports) == 1 && isForMetrics {
			allow(route.to, route.port, "the Service "+service.Name+", which is for metrics")
		}
	}
	for _, r := range s.restricted() {
		for _, declared := range r.Ports {
			if isMetrics(declared.Name) && workload.OrTCP(declared.Protocol) == corev1.ProtocolTCP {
				allow(r, contract.TCP(declared.ContainerPort), "the port's name, "+declared.Name)
			}
		}
		if number, err := strconv.ParseUint(r.Annotations["prometheus.io/port"], 10, 16); err == nil && r.Annotations["prometheus.io/scrape"] != "false" {
			allow(r, contract.TCP(int32(number)), "the annotation prometheus.io/port")
		}
	}
	monitors, err := s.monitors(ctx)
	for _, m := range monitors {
		why := "the " + m.Kind + " " + m.Name
		for _, route := range s.routes {
			if len(m.EndpointsAt(route.service, route.exposed)) > 0 {
				allow(route.to, route.port, why)
			}
		}
		for _, r := range s.restricted() {
			for _, declared := range r.Ports {
				scrapes := func(e monitor.Endpoint) bool { return e.Scrapes(declared) }
				if r.SelectedBy(&m.Spec.Selector) && slices.ContainsFunc(m.Spec.PodEndpoints, scrapes) {
					allow(r, contract.TCP(declared.ContainerPort), why)
				}
			}
		}
	}
	return err
}

func isMetrics(name string) bool {
	return strings.Contains(name, "metrics") || strings.Contains(name, "prometheus")
}

func (s *Survey) monitors(ctx context.Context) (all []monitor.Monitor, err error) {
	for _, namespace := range s.footprint.Namespaces {
		for _, kind := range []string{"ServiceMonitor", "PodMonitor"} {
			found, unread := monitor.List(ctx, s.subject.Reader, kind, namespace)
			all, err = append(all, found...), errors.Join(err, unread)
		}
	}
	return all, err
}

// prometheus adds a stand-in for whoever scrapes a namespace, which no object of the subject's names.
func (s *Survey) prometheus(scraped string) string {
	identity := map[string]string{"app.kubernetes.io/name": "prometheus"}
	namespace, why := "monitoring", "A GUESS: no object says who scrapes the metrics. Give it the namespace and labels of your Prometheus."
	if labels, _ := s.index.Labels(scraped); labels["openshift.io/cluster-monitoring"] == "true" {
		namespace, why = "openshift-monitoring", "It scrapes the namespaces labelled openshift.io/cluster-monitoring."
	} else if at := slices.IndexFunc(s.candidates, func(r *candidate) bool { return r.SelectedBy(&metav1.LabelSelector{MatchLabels: identity}) }); at >= 0 {
		namespace, why = s.candidates[at].Namespace, "The "+s.candidates[at].Title()+" is taken to scrape the metrics."
	}
	name := s.party("prometheus", contract.Party{StandIn: &contract.StandIn{Namespace: namespace, Labels: identity, RealLabels: identity}}, "%s", why)
	s.party("not-prometheus", contract.Party{StandIn: &contract.StandIn{Namespace: namespace}}, "Added so that denials are tried: a pod beside Prometheus.")
	return name
}
