package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

// tlsProfile returns the cluster's, or the zero value when none is set.
func (r *reconciler) tlsProfile(ctx context.Context) (manifests.TLSProfile, error) {
	var apiServer struct {
		Spec struct {
			Profile manifests.TLSProfile `json:"tlsSecurityProfile"`
		} `json:"spec"`
	}
	object := objectOf(apiServerKind)
	err := client.IgnoreNotFound(r.live.Get(ctx, singleton, object))
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &apiServer)
	}
	if err != nil {
		return manifests.TLSProfile{}, fmt.Errorf("read APIServer/cluster: %w", err)
	}
	return apiServer.Spec.Profile, nil
}

// warnOfCiphers makes an event when the ciphers that are left out have changed.
func (r *reconciler) warnOfCiphers(ctx context.Context, unknown []string) error {
	if len(unknown) > 0 && !slices.Equal(unknown, r.unknownCiphers) {
		configMap, now := r.source.ManagerNames().ConfigMap, metav1.Now()
		event := &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: manifests.Namespace, GenerateName: configMap.GetName() + "-"},
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: manifests.Namespace, Name: configMap.GetName()},
			Type:           corev1.EventTypeWarning,
			Reason:         "InvalidTLSCipherSuites",
			Message:        "These ciphers of APIServer/cluster are not known, and are left out: " + strings.Join(unknown, ", "),
			FirstTimestamp: now,
			LastTimestamp:  now,
		}
		if err := r.live.Create(ctx, event); err != nil {
			return fmt.Errorf("warn of unknown ciphers: %w", err)
		}
	}
	r.unknownCiphers = unknown
	return nil
}
