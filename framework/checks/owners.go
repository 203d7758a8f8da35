package checks

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// OwnedBy says why the garbage collector, which looks an owner up by every field of a reference, would not remove an object
// with its owner. The UID is compared only if the owner has one, since a dump may lack it. The error reads on from the object's name.
func OwnedBy(object metav1.Object, owner *unstructured.Unstructured) error {
	name := owner.GetKind() + "/" + owner.GetName()
	var others []string
	for _, given := range object.GetOwnerReferences() {
		switch {
		case given.APIVersion != owner.GetAPIVersion() || given.Kind != owner.GetKind() || given.Name != owner.GetName():
			others = append(others, fmt.Sprintf("%s %s/%s", given.APIVersion, given.Kind, given.Name))
		case owner.GetUID() == "" || given.UID == owner.GetUID():
			return nil
		default:
			others = append(others, fmt.Sprintf("an earlier %s, of UID %s", name, given.UID))
		}
	}
	return fmt.Errorf("does not name %s as an owner: it has the owners %q, expected %s %s", name, others, owner.GetAPIVersion(), name)
}
