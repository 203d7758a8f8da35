package kueue

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

const configurationKey = "controller_manager_config.yaml"

//go:embed configuration.yaml
var specifiedConfiguration []byte

// integrations gives the name in Kueue's configuration of each framework of the Kueue resource.
var integrations = map[string]string{
	"AppWrapper":       "workload.codeflare.dev/appwrapper",
	"BatchJob":         "batch/job",
	"Deployment":       "deployment",
	"JaxJob":           "kubeflow.org/jaxjob",
	"JobSet":           "jobset.x-k8s.io/jobset",
	"LeaderWorkerSet":  "leaderworkerset.x-k8s.io/leaderworkerset",
	"MPIJob":           "kubeflow.org/mpijob",
	"PaddleJob":        "kubeflow.org/paddlejob",
	"Pod":              "pod",
	"PyTorchJob":       "kubeflow.org/pytorchjob",
	"RayCluster":       "ray.io/raycluster",
	"RayJob":           "ray.io/rayjob",
	"RayService":       "ray.io/rayservice",
	"SparkApplication": "sparkoperator.k8s.io/sparkapplication",
	"StatefulSet":      "statefulset",
	"TFJob":            "kubeflow.org/tfjob",
	"TrainJob":         "trainer.kubeflow.org/trainjob",
	"XGBoostJob":       "kubeflow.org/xgboostjob",
}

func frameworksOf(kueue *unstructured.Unstructured) []string {
	frameworks, _, _ := unstructured.NestedStringSlice(kueue.Object, "spec", "config", "integrations", "frameworks")
	return frameworks
}

// ifPresent leaves an object empty where the cluster or the dump has none.
func ifPresent(ctx context.Context, object *unstructured.Unstructured) *unstructured.Unstructured {
	suite.Find(ctx, object)
	return object
}

// expectedConfiguration returns the specified values, as the installed frameworks and TLS profile change them.
func expectedConfiguration(frameworks []string, settings tlsSettings) (map[string]any, error) {
	var expected map[string]any
	utilruntime.Must(yaml.Unmarshal(specifiedConfiguration, &expected))
	expected["tls"] = settings.section()
	if len(frameworks) == 0 {
		return expected, nil
	}
	var names []string
	for _, framework := range frameworks {
		if integrations[framework] == "" {
			return nil, fmt.Errorf("this suite does not know the framework %s", framework)
		}
		names = append(names, integrations[framework])
	}
	return expected, unstructured.SetNestedStringSlice(expected, names, "integrations", "frameworks")
}

// configMapNow has no data where the cluster has no such ConfigMap.
func configMapNow(ctx context.Context) *corev1.ConfigMap {
	key := contract.Name(configMapName).Key()
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	suite.Find(ctx, configMap)
	return configMap
}

func configurationIn(configMap *corev1.ConfigMap) (sections map[string]any, err error) {
	if err := yaml.Unmarshal([]byte(configMap.Data[configurationKey]), &sections); err != nil {
		return nil, fmt.Errorf("%s of the ConfigMap %s cannot be read: %w", configurationKey, configMap.Name, err)
	}
	if len(sections) == 0 {
		return nil, fmt.Errorf("the ConfigMap %s has no %s", configMap.Name, configurationKey)
	}
	return sections, nil
}

func checkConfiguration(expected map[string]any, configMap *corev1.ConfigMap) error {
	got, err := configurationIn(configMap)
	if err != nil {
		return err
	}
	return holdsValues(configMap.Name+": ", expected, got)
}

// holdsValues allows extra keys, and lists in any order.
func holdsValues(path string, expected, got map[string]any) (failures error) {
	for _, key := range slices.Sorted(maps.Keys(expected)) {
		value, present := got[key]
		switch nested, isMap := expected[key].(map[string]any); {
		case !present:
			failures = errors.Join(failures, fmt.Errorf("%s%s is missing, expected %v", path, key, expected[key]))
		case isMap:
			inner, _ := value.(map[string]any)
			failures = errors.Join(failures, holdsValues(path+key+".", nested, inner))
		case !reflect.DeepEqual(unordered(value), unordered(expected[key])):
			failures = errors.Join(failures, fmt.Errorf("%s%s is %v, expected %v", path, key, value, expected[key]))
		}
	}
	return failures
}

func unordered(value any) any {
	list, isList := value.([]any)
	if !isList {
		return value
	}
	items := map[string]bool{}
	for _, item := range list {
		items[fmt.Sprint(item)] = true
	}
	return items
}

// configured passes when one section of the manager's configuration holds some values.
func configured(section string, values map[string]any) suite.Check {
	return suite.Meets(configMapName, &corev1.ConfigMap{}, func(configMap *corev1.ConfigMap) error {
		return checkConfiguration(map[string]any{section: values}, configMap)
	})
}

// sectionNow returns one section of the manager's configuration. What keeps that from being read is for K-OBJ-4 to report.
func sectionNow(ctx context.Context, name string) map[string]any {
	sections, _ := configurationIn(configMapNow(ctx))
	section, _ := sections[name].(map[string]any)
	return section
}
