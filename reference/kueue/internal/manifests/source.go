// Package manifests turns the operator's files and Kueue's own into the objects of an installation.
// It never talks to a cluster.
package manifests

import (
	"errors"
	"fmt"
	"io/fs"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Namespace holds the operator and Kueue.
const Namespace = "openshift-kueue-operator"

// Object is one Kubernetes object.
type Object = unstructured.Unstructured

// Source is the content of the files. Its lists are in the order in which to apply them, and must not be changed.
type Source struct {
	Policies     []*Object
	Certificates []*Object
	RBAC         []*Object
	Services     []*Object
	CRDs         []*Object
	APIServices  []*Object
	Monitoring   []*Object

	owner         metav1.OwnerReference
	manager       *Object
	configuration map[string]any
	tlsProfiles   map[string]TLS
	cipherNames   map[string]string
	frameworks    map[string]framework
	admission     admission
	webhooks      []*Object
}

// Load reads the operand folder and upstream Kueue's config/components folder. The manager will run image.
func Load(operand, upstream fs.FS, image string) (*Source, error) {
	var (
		s          Source
		managers   []*Object
		conversion map[string]any
	)
	// A network plugin's own policies are optional. They come first, since they hold the way to the API server.
	if err := readObjects(operand, "plugin/policies.yaml", &s.Policies); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err := errors.Join(
		readObjects(operand, "policies.yaml", &s.Policies),
		readObjects(operand, "certificates.yaml", &s.Certificates),
		readObjects(operand, "rbac.yaml", &s.RBAC),
		readObjects(operand, "services.yaml", &s.Services),
		readObjects(operand, "apiservices.yaml", &s.APIServices),
		readObjects(operand, "monitoring.yaml", &s.Monitoring),
		readObjects(operand, "manager.yaml", &managers),
		readValue(operand, "owner.yaml", &s.owner),
		readValue(operand, "configuration.yaml", &s.configuration),
		readValue(operand, "tls-profiles.yaml", &s.tlsProfiles),
		readValue(operand, "cipher-names.yaml", &s.cipherNames),
		readValue(operand, "frameworks.yaml", &s.frameworks),
		readValue(operand, "admission.yaml", &s.admission),
		readValue(operand, "conversion.yaml", &conversion),
	)
	if err != nil {
		return nil, fmt.Errorf("read the operand's files: %w", err)
	}
	if s.manager, err = managerWithImage(managers, image); err != nil {
		return nil, fmt.Errorf("manager.yaml: %w", err)
	}
	for _, policy := range s.Policies {
		if policy.GetKind() == "NetworkPolicy" {
			claimBothDirections(policy)
		}
	}
	if err := s.addUpstream(upstream, conversion); err != nil {
		return nil, fmt.Errorf("read upstream Kueue's files: %w", err)
	}
	return &s, nil
}

// Owned returns copies of objects that belong to the Kueue resource with this UID.
func (s *Source) Owned(uid types.UID, objects ...*Object) []*Object {
	owner := s.owner
	owner.UID = uid
	owned := make([]*Object, len(objects))
	for i, object := range objects {
		owned[i] = object.DeepCopy()
		owned[i].SetOwnerReferences([]metav1.OwnerReference{owner})
	}
	return owned
}

// claimBothDirections spells out a missing list of rules. Server-side apply leaves alone a field that
// it is not given, so a rule that someone adds in that direction would otherwise stay.
func claimBothDirections(policy *Object) {
	noRules := map[string]any{"spec": map[string]any{"ingress": []any{}, "egress": []any{}}}
	overlay(noRules, policy.Object)
	policy.Object = noRules
}
