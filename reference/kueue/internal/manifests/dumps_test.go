package manifests

import (
	"os"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const (
	mustGather     = "../../../../../shared/spec/must-gather/"
	namespaceDumps = "namespaces/" + Namespace + "/"
)

func dump[T any](t *testing.T, name string) T {
	t.Helper()
	if _, err := os.Stat(mustGather); err != nil {
		t.Skipf("the dumps are not beside the checkout: %v", err)
	}
	content, err := os.ReadFile(mustGather + name)
	must(t, err)
	var value T
	must(t, yaml.Unmarshal(content, &value))
	return value
}

func TestPoliciesEqualTheDump(t *testing.T) {
	want := dump[networkingv1.NetworkPolicyList](t, namespaceDumps+"networking.k8s.io/networkpolicies.yaml").Items
	source := load(t)
	if len(source.Policies) != len(want) {
		t.Errorf("got %d policies, want %d", len(source.Policies), len(want))
	}
	for _, dumped := range want {
		owned := source.Owned(dumped.OwnerReferences[0].UID, find(t, source.Policies, dumped.Name))
		got := typed[networkingv1.NetworkPolicy](t, owned[0])
		if got.Namespace != dumped.Namespace || !equality.Semantic.DeepEqual(got.Spec, dumped.Spec) ||
			!reflect.DeepEqual(got.OwnerReferences, dumped.OwnerReferences) {
			t.Errorf("got  %+v\nwant %+v", got, dumped)
		}
	}
}

func TestConfigurationEqualsTheDump(t *testing.T) {
	dumped := dump[corev1.ConfigMapList](t, namespaceDumps+"core/configmaps.yaml").Items
	got := typed[corev1.ConfigMap](t, render(t, load(t), "", "TrainJob", "Deployment").ConfigMap)
	i := slices.IndexFunc(dumped, func(c corev1.ConfigMap) bool { return c.Name == got.Name })
	if i < 0 {
		t.Fatalf("the dump has no ConfigMap %s", got.Name)
	}
	if !reflect.DeepEqual(got.Data, dumped[i].Data) {
		t.Errorf("got  %v\nwant %v", got.Data, dumped[i].Data)
	}
}

func TestServicePortsEqualTheDump(t *testing.T) {
	dumped := dump[discoveryv1.EndpointSliceList](t, namespaceDumps+"discovery.k8s.io/endpointslices.yaml").Items
	source := load(t)
	for _, slice := range dumped {
		service := typed[corev1.Service](t, find(t, source.Services, slice.Labels[discoveryv1.LabelServiceName]))
		var got []discoveryv1.EndpointPort
		for _, port := range service.Spec.Ports {
			got = append(got, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &port.TargetPort.IntVal})
		}
		if !reflect.DeepEqual(got, slice.Ports) {
			t.Errorf("%s: got %v, want %v", service.Name, got, slice.Ports)
		}
	}
}

func TestAPIServiceEqualsTheDump(t *testing.T) {
	want := dump[Object](t, "cluster-scoped-resources/apiregistration.k8s.io/apiservices/v1beta1.visibility.kueue.x-k8s.io.yaml")
	source := load(t)
	got := source.Owned(want.GetOwnerReferences()[0].UID, find(t, source.APIServices, want.GetName()))[0]
	for _, addedByTheCluster := range [][]string{
		{"status"}, {"spec", "caBundle"}, {"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "creationTimestamp"},
	} {
		unstructured.RemoveNestedField(want.Object, addedByTheCluster...)
	}
	if !reflect.DeepEqual(got.Object, want.Object) {
		t.Errorf("got  %v\nwant %v", got.Object, want.Object)
	}
}
