package kueue

import (
	"os"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/manifests"
)

const (
	dumpsFolder = "../../../shared/spec/"
	reference   = "../../reference/kueue/"
	// ours is the dump that needs nothing beside the checkout.
	ours = "reference"
)

var dumpFiles = map[string][]string{
	ours: {reference + "operand/policies.yaml", reference + "operand/apiservices.yaml", reference + "operand/manager.yaml", reference + "deploy/deployment.yaml", "testdata/cluster.yaml"},
	"must-gather": {
		"namespaces/" + namespace + "/core/configmaps.yaml",
		"namespaces/" + namespace + "/discovery.k8s.io/endpointslices.yaml",
		"namespaces/" + namespace + "/networking.k8s.io/networkpolicies.yaml",
		"cluster-scoped-resources/apiregistration.k8s.io/apiservices/v1beta1.visibility.kueue.x-k8s.io.yaml",
	},
	"live-capture": {"operator-namespace.yaml", "cluster-scoped.yaml"},
}

func inEachDump(t *testing.T, test func(t *testing.T, dump string)) {
	for dump := range dumpFiles {
		t.Run(dump, func(t *testing.T) { test(t, dump) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// says wants no error where the text is empty.
func says(t *testing.T, name string, got error, text string) {
	t.Helper()
	if (got == nil) != (text == "") || got != nil && !strings.Contains(got.Error(), text) {
		t.Errorf("%s: got %v, want %q", name, got, text)
	}
}

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	must(t, yaml.Unmarshal([]byte(text), &value))
	return &value
}

// dumped returns a dump's objects of the kind that T is named for.
func dumped[T any](t *testing.T, dump string) (found []T) {
	t.Helper()
	folder := dumpsFolder + dump + "/"
	if dump == ours {
		folder = ""
	} else if _, err := os.Stat(folder); err != nil {
		t.Skipf("the dumps are not beside the checkout: %v", err)
	}
	for _, file := range dumpFiles[dump] {
		content, err := os.ReadFile(folder + file)
		must(t, err)
		for document := range strings.SplitSeq(string(content), "\n---\n") {
			list := decode[unstructured.UnstructuredList](t, document)
			for _, item := range append(list.Items, unstructured.Unstructured{Object: list.Object}) {
				if dump == ours {
					item.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: kueueAPIVersion, Kind: kueueKind, Name: singleton, UID: "1"}})
				}
				if item.GetKind() == reflect.TypeFor[T]().Name() {
					var typed T
					must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &typed))
					found = append(found, typed)
				}
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s", dump, reflect.TypeFor[T]().Name())
	}
	return found
}

func TestTheContractHasTheDumpsPolicies(t *testing.T) {
	content, err := manifests.Files.ReadFile("kueue/contract.yaml")
	must(t, err)
	parsed, err := contract.Parse("contract.yaml", content)
	must(t, err)
	inEachDump(t, func(t *testing.T, dump string) {
		policies := dumped[networkingv1.NetworkPolicy](t, dump)
		says(t, dump, equal("the number of policies", len(parsed.Policies), len(policies)), "")
		for _, policy := range policies {
			says(t, dump, suite.SamePolicy(parsed.Policies[namespace+"/"+policy.Name], &policy), "")
			says(t, dump, checkOwner("NetworkPolicy", &policy, ""), "")
		}
	})
}

func asYAML(t *testing.T, values map[string]any, keys ...string) (text string) {
	for _, key := range keys {
		encoded, err := yaml.Marshal(map[string]any{key: values[key]})
		must(t, err)
		text += string(encoded)
	}
	return text
}

func TestTheConfigurationIsTheDumps(t *testing.T) {
	settings, err := settingsFor(checks.ClusterTLSObject())
	must(t, err)
	expected, err := expectedConfiguration([]string{"TrainJob", "Deployment"}, settings)
	must(t, err)
	specified := *decode[map[string]any](t, string(specifiedConfiguration))
	inEachDump(t, func(t *testing.T, dump string) {
		if dump == ours {
			base, err := os.ReadFile(reference + "operand/configuration.yaml")
			must(t, err)
			// The operator adds these two.
			says(t, dump, checkConfiguration(specified, &corev1.ConfigMap{Data: map[string]string{configurationKey: string(base) + asYAML(t, specified, "integrations", "tls")}}), "")
			return
		}
		configMap := dumped[corev1.ConfigMap](t, dump)[1]
		says(t, dump, checkConfiguration(expected, &configMap), "")
		says(t, dump, checkConfiguration(specified, &configMap), "")
		says(t, "nothing of "+dump+" is left out", holdsValues("", *decode[map[string]any](t, configMap.Data[configurationKey]), specified), "")
	})
}

func TestEndpointsAgainstTheDumps(t *testing.T) {
	type endpoints = []discoveryv1.EndpointSlice
	inEachDump(t, func(t *testing.T, dump string) {
		for text, change := range map[string]func(endpoints){
			"": func(endpoints) {},
			`the ports ["metrics" 8443/TCP], expected ["https" 8443/TCP]`: func(all endpoints) { all[0].Ports[0].Name = new("metrics") },
			`the ports ["" 443/TCP]`:                  func(all endpoints) { all[2].Ports[0].Port = new(int32(443)) },
			"expected 2 managers":                     func(all endpoints) { all[1].Endpoints[0].Conditions.Ready = new(false) },
			"while those of":                          func(all endpoints) { all[1].Endpoints[0].TargetRef.Name = managerName + "-stale" },
			"kueue-webhook-service have the ports []": func(all endpoints) { all[2].Labels = nil },
		} {
			all := dumped[discoveryv1.EndpointSlice](t, dump)
			change(all)
			says(t, dump, checkEndpoints(all), text)
		}
	})
}

func TestTheAPIServiceAgainstTheDumps(t *testing.T) {
	type service = apiregistrationv1.APIService
	inEachDump(t, func(t *testing.T, dump string) {
		for text, change := range map[string]func(*service){
			"":                      func(*service) {},
			"insecureSkipTLSVerify": func(s *service) { s.Spec.InsecureSkipTLSVerify = true },
			"the Service of":        func(s *service) { s.Spec.Service = nil },
			"the port of":           func(s *service) { s.Spec.Service.Port = new(int32(8082)) },
			"versionPriority":       func(s *service) { s.Spec.VersionPriority = 15 },
			"inject-ca-from":        func(s *service) { s.Annotations = nil },
			`has the owners ["operator.openshift.io/v1 Kueue/cluster"]`: func(s *service) { s.OwnerReferences[0].APIVersion = "operator.openshift.io/v1" },
			"an earlier Kueue/cluster":                                  func(s *service) { s.OwnerReferences[0].UID = "of-an-earlier-kueue" },
		} {
			first := dumped[service](t, dump)[0]
			owner := first.OwnerReferences[0].UID
			change(&first)
			says(t, dump, checkAPIService(&first, requiredVersion, owner), text)
		}
	})
}

func TestPodsAgainstTheCapture(t *testing.T) {
	pods := dumped[corev1.Pod](t, "live-capture")
	checksTellApart(t, &pods[0], &pods[2])
}

func TestPodsOfTheReference(t *testing.T) {
	var pods []*corev1.Pod
	for _, deployment := range dumped[appsv1.Deployment](t, ours) {
		pods = append(pods, &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec})
	}
	checksTellApart(t, pods[0], pods[1])
}

func checksTellApart(t *testing.T, managerPod, operatorPod *corev1.Pod) {
	says(t, "the manager", checkManagerPod(managerPod), "")
	says(t, "the operator", checkOperatorPod(operatorPod), "")
	says(t, "an operator with both labels", checkOperatorPod(managerPod), "the manager's allowances")
	says(t, "a manager with no ports", checkManagerPod(operatorPod), `does not declare 8082/TCP as "visibility"`)
	delete(managerPod.Labels, sharedLabel)
	says(t, "a manager that no policy restricts", checkManagerPod(managerPod), "the label "+sharedLabel)
}
