package kueue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

const scraperManifests = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: %[1]s, namespace: %[2]s}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects:
  - {kind: ServiceAccount, name: %[1]s, namespace: %[2]s}
`

// serviceMonitor is what a scrape takes from a ServiceMonitor.
type serviceMonitor struct {
	Spec struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []scrapeEndpoint     `json:"endpoints"`
	} `json:"spec"`
}

type scrapeEndpoint struct {
	Port      string `json:"port"`
	Path      string `json:"path"`
	Scheme    string `json:"scheme"`
	TLSConfig struct {
		ServerName string `json:"serverName"`
		CA         struct {
			Secret corev1.SecretKeySelector `json:"secret"`
		} `json:"ca"`
	} `json:"tlsConfig"`
}

func metricsSpecs() {
	It("K-NET-3 serves Kueue's metrics to an authorised scrape, and 401 to one without a token",
		Label("traffic", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			prometheus := traffic.Members(ctx, "prometheus")[0]
			endpoint, port := monitoredEndpoint(ctx)
			ca := endpoint.TLSConfig.CA.Secret
			roots := suite.Get(ctx, contract.Name(namespace+"/"+ca.Name), &corev1.Secret{}).Data[ca.Key]
			token := scraperToken(ctx)
			for _, replica := range traffic.Members(ctx, manager) {
				url := fmt.Sprintf("https://%s%s", replica.At(port), cmp.Or(endpoint.Path, "/metrics"))
				scrape := func(token string, expected int) string {
					status, body, err := prometheus.Get(ctx, traffic.Request{URL: url, ServerName: endpoint.TLSConfig.ServerName, Roots: roots, Token: token})
					if err == nil && status != expected {
						err = fmt.Errorf("got %d, expected %d", status, expected)
					}
					if err != nil {
						Fail(fmt.Sprintf("%s scraping %s on %s: %v", prometheus, replica, port, err))
					}
					return body
				}
				if !strings.Contains(scrape(token, http.StatusOK), "\nkueue_") {
					Fail(fmt.Sprintf("%s serves no metric whose name starts with kueue_", replica))
				}
				scrape("", http.StatusUnauthorized)
			}
		})
}

// monitoredEndpoint finds the port to scrape as Prometheus does: by its name, in the Services that the monitor selects.
func monitoredEndpoint(ctx context.Context) (scrapeEndpoint, contract.Port) {
	var monitor serviceMonitor
	object := suite.Get(ctx, namespace+"/kueue-metrics", suite.Object("monitoring.coreos.com/v1", "ServiceMonitor", ""))
	suite.Hold(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &monitor))
	if all := monitor.Spec.Endpoints; len(all) != 1 || !strings.EqualFold(all[0].Scheme, "https") || all[0].TLSConfig.CA.Secret.Name == "" {
		Fail(fmt.Sprintf("the ServiceMonitor kueue-metrics must have one https endpoint whose CA is in a Secret, and has %+v", all))
	}
	endpoint := monitor.Spec.Endpoints[0]
	selector, err := metav1.LabelSelectorAsSelector(&monitor.Spec.Selector)
	suite.Hold(err)
	services := suite.List(ctx, &corev1.ServiceList{}, client.InNamespace(namespace))
	all := endpointSlices(ctx)
	for _, service := range services.Items {
		for _, slice := range slicesOf(all, service.Name) {
			for _, port := range slice.Ports {
				if selector.Matches(labels.Set(service.Labels)) && ptr.Deref(port.Name, "") == endpoint.Port {
					return endpoint, contract.TCP(ptr.Deref(port.Port, 0))
				}
			}
		}
	}
	Fail(fmt.Sprintf("the ServiceMonitor kueue-metrics selects no Service with a port named %q, by %s", endpoint.Port, selector))
	return endpoint, contract.Port{}
}

func scraperToken(ctx context.Context) string {
	name := generatedName()
	suite.Create(ctx, fmt.Sprintf(scraperManifests, name, namespace))
	// The manager remembers a refusal for half a minute, so it is not asked before the binding counts.
	suite.Must(suite.Within(ctx, suite.CachesFilled, func(ctx context.Context) error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:                  fmt.Sprintf("system:serviceaccount:%s:%s", namespace, name),
			NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: "/metrics", Verb: "get"},
		}}
		if err := suite.Cluster().Create(ctx, review); err != nil || review.Status.Allowed {
			return err
		}
		return errors.New("the scraper's ClusterRoleBinding has no effect")
	}))
	token, err := checks.TokenOf(ctx, contract.Name(namespace+"/"+name))
	suite.Must(err)
	return token
}
