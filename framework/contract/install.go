package contract

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// Install says how the subject gets into a cluster. docs/contract.schema.json describes each field.
type Install struct {
	// Operator is the Deployment that runs the subject's image.
	Operator     Name   `json:"operator,omitempty"`
	Image        string `json:"image,omitempty"`
	OperandImage string `json:"operandImage,omitempty"`
	// Manifests are charts, kustomizations, OLM bundles, and files and folders of objects.
	Manifests []string `json:"manifests,omitempty"`
	// AsKubectl reads plain manifests as kubectl does: no folder inside a folder, and "default" for a Namespace that is not given.
	AsKubectl bool `json:"asKubectl,omitempty"`
	// Namespace is for objects that name none.
	Namespace string `json:"namespace,omitempty"`
	// Release, ValuesFiles and Values are for charts.
	Release     string         `json:"release,omitempty"`
	ValuesFiles []string       `json:"valuesFiles,omitempty"`
	Values      map[string]any `json:"values,omitempty"`
	// Images maps images that the manifests name to those that replace them.
	Images      map[string]string `json:"images,omitempty"`
	CertManager bool              `json:"certManager,omitempty"`
	// Resources are created once the operator runs.
	Resources []map[string]any `json:"resources,omitempty"`
	// Ready lists what must hold before any spec runs.
	Ready []Condition `json:"ready,omitempty"`
	// UpgradeFrom asks for an upgrade to be tried, from this build to the one under test.
	UpgradeFrom *Build `json:"upgradeFrom,omitempty"`
}

// Build is another build of the subject. Each key that it gives replaces that of Install.
type Build struct {
	Image        string            `json:"image,omitempty"`
	OperandImage string            `json:"operandImage,omitempty"`
	Manifests    []string          `json:"manifests,omitempty"`
	ValuesFiles  []string          `json:"valuesFiles,omitempty"`
	Values       map[string]any    `json:"values,omitempty"`
	Images       map[string]string `json:"images,omitempty"`
}

func (m *mistakes) install(install Install) {
	earlier := ptr.Deref(install.UpgradeFrom, Build{})
	if install.Operator != "" {
		m.namespaced("install.operator", install.Operator)
	} else if install.Image+install.OperandImage+earlier.Image+earlier.OperandImage != "" {
		m.addf("install.operator", "missing; it names the Deployment that an image is put in, as NAMESPACE/NAME")
	}
	if install.Namespace != "" {
		m.label("install.namespace", install.Namespace)
	}
	if install.Release != "" {
		m.label("install.release", install.Release)
	}
	m.images("install.images", install.Images)
	m.images("install.upgradeFrom.images", earlier.Images)
	for i, fields := range install.Resources {
		if resource := (unstructured.Unstructured{Object: fields}); resource.GetAPIVersion() == "" || resource.GetKind() == "" || resource.GetName() == "" {
			m.addf(fmt.Sprintf("install.resources[%d]", i), "needs apiVersion, kind and metadata.name")
		}
	}
	m.conditions("install.ready", install.Ready)
}

func (m *mistakes) images(place string, images map[string]string) {
	for name, replacement := range images {
		if strings.TrimSpace(replacement) == "" {
			m.addf(place+"."+name, "needs an image reference, an image archive or a Linux binary")
		}
	}
}
