package manifests

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

const (
	configurationKey  = "controller_manager_config.yaml"
	configurationHash = "kueue.openshift.io/configuration-hash"
)

// Manager is Kueue's Deployment and the objects that must agree with its configuration.
type Manager struct {
	ConfigMap  *Object
	Deployment *Object
	Webhooks   []*Object
}

// framework is an entry of frameworks.yaml.
type framework struct {
	Integration string   `json:"integration"`
	Webhooks    []string `json:"webhooks"`
}

// Manager renders Kueue for these frameworks, named as in the Kueue resource, and these TLS settings.
func (s *Source) Manager(frameworks []string, tls TLS) (Manager, error) {
	var (
		integrations []any
		webhooks     []string
	)
	for _, name := range frameworks {
		known, ok := s.frameworks[name]
		if !ok {
			return Manager{}, fmt.Errorf("unknown framework %q", name)
		}
		integrations = append(integrations, known.Integration)
		webhooks = append(webhooks, known.Webhooks...)
	}

	configuration := runtime.DeepCopyJSON(s.configuration)
	overlay(configuration, map[string]any{"integrations": map[string]any{"frameworks": integrations}})
	configuration["tls"] = tls
	text, err := yaml.Marshal(configuration)
	if err != nil {
		return Manager{}, fmt.Errorf("encode Kueue's configuration: %w", err)
	}
	configMap := emptyConfigMap()
	configMap.Object["data"] = map[string]any{configurationKey: string(text)}

	// Kueue reads its configuration once, so a change must roll the pods.
	deployment := s.manager.DeepCopy()
	annotations := map[string]any{configurationHash: fmt.Sprintf("%x", sha256.Sum256(text))}
	overlay(deployment.Object, map[string]any{
		"spec": map[string]any{"template": map[string]any{"metadata": map[string]any{"annotations": annotations}}},
	})
	return Manager{ConfigMap: configMap, Deployment: deployment, Webhooks: s.webhookConfigurations(webhooks)}, nil
}

// ManagerNames returns the objects of a Manager for finding or deleting them, not for applying.
func (s *Source) ManagerNames() Manager {
	return Manager{ConfigMap: emptyConfigMap(), Deployment: s.manager, Webhooks: s.webhooks}
}

// Secrets names the Secrets that the manager mounts.
func (s *Source) Secrets() []string {
	var names []string
	for _, volume := range mapsAt(s.manager, "spec", "template", "spec", "volumes") {
		secret, _ := volume["secret"].(map[string]any)
		if name, ok := secret["secretName"].(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func emptyConfigMap() *Object {
	return &Object{Object: map[string]any{
		"apiVersion": "v1",
		"kind":       "ConfigMap",
		"metadata":   map[string]any{"namespace": Namespace, "name": "kueue-manager-config"},
	}}
}

func managerWithImage(objects []*Object, image string) (*Object, error) {
	if len(objects) != 1 {
		return nil, fmt.Errorf("want one Deployment, found %d objects", len(objects))
	}
	containers := mapsAt(objects[0], "spec", "template", "spec", "containers")
	if len(containers) == 0 {
		return nil, errors.New("the Deployment has no container")
	}
	containers[0]["image"] = image
	return objects[0], nil
}
