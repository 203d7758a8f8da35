package dump

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// IsStored tells an object that was read from a cluster from a manifest, which has yet to be applied.
func IsStored(object metav1.Object) bool {
	return object.GetUID() != "" || object.GetResourceVersion() != "" || !object.GetCreationTimestamp().Time.IsZero()
}
