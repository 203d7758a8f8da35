package kube

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NotCollectedError says that a dump is silent on some objects, which is
// not to say that the cluster had none.
type NotCollectedError struct {
	Kind string
	// Namespace is empty for a cluster-scoped kind, or for all namespaces.
	Namespace string
	// Name is set when one cluster-scoped object is missing.
	Name string
	// MustGather is true if the input is laid out as a must-gather, which holds
	// a part of a cluster. Other inputs may be all that there is.
	MustGather bool
	// Reason, if set, says why no input of this sort could have it.
	Reason string
}

// Error names what is missing.
func (e *NotCollectedError) Error() string {
	switch {
	case e.Reason != "":
		return e.Reason
	case e.Name != "":
		return fmt.Sprintf("%s %s was not collected", e.Kind, e.Name)
	case e.Namespace != "":
		return fmt.Sprintf("%s objects in namespace %s were not collected", e.Kind, e.Namespace)
	default:
		return e.Kind + " objects were not collected"
	}
}

// IsNotCollected reports whether err is or wraps a *NotCollectedError.
func IsNotCollected(err error) bool {
	var notCollected *NotCollectedError
	return errors.As(err, &notCollected)
}

// IgnoreNotCollected takes what a dump lacks to be none.
func IgnoreNotCollected(err error) error {
	if IsNotCollected(err) {
		return nil
	}
	return err
}

// IsStored tells an object that was read from a cluster from a manifest, which has yet to be applied.
func IsStored(object metav1.Object) bool {
	return object.GetUID() != "" || object.GetResourceVersion() != "" || !object.GetCreationTimestamp().Time.IsZero()
}
