package manifests

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// upstreamPrefix is what Kueue's default kustomization puts before each name.
const upstreamPrefix = "kueue-"

var upstreamRoles = []string{
	"rbac/role.yaml",
	"rbac/leader_election_role.yaml",
	"rbac/manager_secrets_role.yaml",
	"rbac/metrics_auth_role.yaml",
	"rbac/metrics_reader_role.yaml",
}

func (s *Source) addUpstream(upstream fs.FS, conversion map[string]any) error {
	var roles []*Object
	for _, name := range upstreamRoles {
		if err := readObjects(upstream, name, &roles); err != nil {
			return err
		}
	}
	if err := readObjects(upstream, "webhook/manifests.yaml", &s.webhooks); err != nil {
		return err
	}
	for _, object := range slices.Concat(roles, s.webhooks) {
		object.SetName(upstreamPrefix + object.GetName())
		if object.GetKind() == "Role" {
			object.SetNamespace(Namespace)
		}
	}
	s.RBAC = slices.Concat(roles, s.RBAC)

	var err error
	s.CRDs, err = readCRDs(upstream, conversion)
	return err
}

// readCRDs follows Kueue's kustomization, whose patches are the conversion webhooks.
func readCRDs(upstream fs.FS, conversion map[string]any) ([]*Object, error) {
	var kustomization struct {
		Resources []string `json:"resources"`
		Patches   []struct {
			Path string `json:"path"`
		} `json:"patches"`
		Configurations []string `json:"configurations"`
	}
	if err := readValue(upstream, "crd/kustomization.yaml", &kustomization); err != nil {
		return nil, err
	}
	var crds, patches []*Object
	for _, name := range kustomization.Resources {
		if err := readObjects(upstream, path.Join("crd", name), &crds); err != nil {
			return nil, err
		}
	}
	for _, patch := range kustomization.Patches {
		if err := readObjects(upstream, path.Join("crd", patch.Path), &patches); err != nil {
			return nil, err
		}
	}
	for _, patch := range patches {
		i := slices.IndexFunc(crds, func(crd *Object) bool { return crd.GetName() == patch.GetName() })
		if i < 0 {
			return nil, fmt.Errorf("crd/kustomization.yaml patches %s, which it does not list", patch.GetName())
		}
		overlay(crds[i].Object, patch.Object)
		overlay(crds[i].Object, conversion)
	}
	return crds, nil
}

// ServedKind returns the kind that a CRD defines, and the versions in which it is served.
func ServedKind(crd *Object) (kind schema.GroupKind, versions []string) {
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	for _, version := range mapsAt(crd, "spec", "versions") {
		if name, ok := version["name"].(string); ok && version["served"] == true {
			versions = append(versions, name)
		}
	}
	return kind, versions
}
