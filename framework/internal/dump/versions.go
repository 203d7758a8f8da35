package dump

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// currentVersions gives today's version of the kinds that affect verdicts. What is read of them has not changed between versions.
var currentVersions = map[string]string{
	"NetworkPolicy": "networking.k8s.io/v1",
	"Deployment":    "apps/v1", "DaemonSet": "apps/v1", "StatefulSet": "apps/v1", "ReplicaSet": "apps/v1",
	"Job": "batch/v1", "CronJob": "batch/v1",
	"Pod": "v1", "Service": "v1", "Namespace": "v1",
	"DeploymentConfig":               "apps.openshift.io/v1",
	"APIService":                     "apiregistration.k8s.io/v1",
	"MutatingWebhookConfiguration":   "admissionregistration.k8s.io/v1",
	"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
}

var likeKubernetes = regexp.MustCompile(`\.(k8s?|kubernetes)(\.io)?$`)

// normalizeVersion reads a removed version as its successor, and refuses a kind or version that never was.
// Either would otherwise pass for a custom resource, which nothing reads.
func (r *fileReader) normalizeVersion(u *unstructured.Unstructured) error {
	written, apiVersion := u.GroupVersionKind(), u.GetAPIVersion()
	selectsPods := has(u, "spec", "podSelector")
	misspelt := selectsPods && strings.EqualFold(written.Kind, networkPolicy.Kind) && likeKubernetes.MatchString(written.Group)
	// The group of a custom resource has a dot in it, and is none of Kubernetes' own.
	if strings.Contains(written.Group, ".") && !scheme().IsGroupRegistered(written.Group) && !misspelt {
		return nil
	}
	for kind, current := range currentVersions {
		if !strings.EqualFold(kind, written.Kind) && (kind != networkPolicy.Kind || !selectsPods || scheme().Recognizes(written)) {
			continue
		}
		if kind == written.Kind && current == apiVersion {
			return nil
		}
		u.SetGroupVersionKind(schema.FromAPIVersionAndKind(current, kind))
		removed := []string{"v1 DeploymentConfig", "apiregistration.k8s.io/v1beta1 APIService", "batch/v2alpha1 CronJob"}
		if !scheme().Recognizes(written) && !slices.Contains(removed, apiVersion+" "+written.Kind) {
			return fmt.Errorf("there is no kind %s in %s: write apiVersion: %s and kind: %s", written.Kind, apiVersion, current, kind)
		}
		about := referenceTo(u).object()
		r.note(about, "%s %s in %s is of %s, which today's clusters refuse, and was read as %s", kind, u.GetName(), r.file.name, apiVersion, current)
	}
	return nil
}
