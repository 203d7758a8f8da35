// Package monitor reads what Prometheus is told to scrape.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Monitor is a ServiceMonitor or a PodMonitor.
type Monitor struct {
	metav1.PartialObjectMetadata `json:",inline"`
	Spec                         struct {
		Selector          metav1.LabelSelector `json:"selector"`
		NamespaceSelector struct {
			Any        bool     `json:"any"`
			MatchNames []string `json:"matchNames"`
		} `json:"namespaceSelector"`
		Endpoints    []Endpoint `json:"endpoints"`
		PodEndpoints []Endpoint `json:"podMetricsEndpoints"`
	} `json:"spec"`
}

// Endpoint is one port to scrape.
type Endpoint struct {
	Port        string             `json:"port"`
	PortNumber  int32              `json:"portNumber"`
	TargetPort  intstr.IntOrString `json:"targetPort"`
	Scheme      string             `json:"scheme"`
	Relabelings []struct {
		Action      string `json:"action"`
		TargetLabel string `json:"targetLabel"`
	} `json:"relabelings"`
	TLSConfig struct {
		InsecureSkipVerify bool   `json:"insecureSkipVerify"`
		ServerName         string `json:"serverName"`
		CA                 struct {
			Secret    *corev1.SecretKeySelector    `json:"secret"`
			ConfigMap *corev1.ConfigMapKeySelector `json:"configMap"`
		} `json:"ca"`
	} `json:"tlsConfig"`
}

// Scrapes reports whether an endpoint names a container's port. A ServiceMonitor's Port is a Service's: see EndpointsAt.
func (e Endpoint) Scrapes(port corev1.ContainerPort) bool {
	byName := port.Name != "" && (e.Port == port.Name || e.TargetPort.StrVal == port.Name)
	return byName || e.PortNumber == port.ContainerPort || e.TargetPort.IntVal == port.ContainerPort
}

// List returns those of one kind in a namespace or in all, and none if that kind is not served or was not collected.
func List(ctx context.Context, reader client.Reader, kind, namespace string) ([]Monitor, error) {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "monitoring.coreos.com/v1", "kind": kind + "List"}}
	err := kube.IgnoreAbsent(kube.IgnoreNotCollected(reader.List(ctx, list, client.InNamespace(namespace))))
	all := make([]Monitor, len(list.Items))
	for i, object := range list.Items {
		if cause := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &all[i]); cause != nil {
			err = errors.Join(err, fmt.Errorf("%s has a field of the wrong type: %w", kube.Describe(&object), cause))
		}
	}
	return all, err
}

// EndpointsAt returns those that scrape one port of a Service.
func (m Monitor) EndpointsAt(service *corev1.Service, port corev1.ServicePort) []Endpoint {
	if !netpol.Selects(&m.Spec.Selector, service.Labels) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Spec.Endpoints), func(e Endpoint) bool {
		if e.Port != "" {
			return e.Port != port.Name
		}
		return e.TargetPort != port.TargetPort
	})
}
