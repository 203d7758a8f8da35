package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// SecretCopy is a value that a container is given when it starts, and that the kubelet never updates.
type SecretCopy struct {
	// Key is empty if it is known only when the pod runs.
	Secret, Key string
	// By is the field that asks for it: subPath, subPathExpr or secretKeyRef.
	By string
}

func (w *Workload) readSecrets(spec *corev1.PodSpec) {
	inVolume := map[string][]corev1.SecretProjection{}
	for _, volume := range spec.Volumes {
		inVolume[volume.Name] = secretsOf(volume)
		for _, secret := range inVolume[volume.Name] {
			w.Secrets = append(w.Secrets, secret.Name)
		}
	}
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, container := range append(sidecars, spec.Containers...) {
		for _, mount := range container.VolumeMounts {
			for _, secret := range inVolume[mount.Name] {
				w.Copies = append(w.Copies, copiesBy(mount, secret)...)
			}
		}
		for _, variable := range container.Env {
			if from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}).SecretKeyRef; from != nil {
				w.Copies = append(w.Copies, SecretCopy{from.Name, from.Key, "secretKeyRef"})
			}
		}
	}
}

func secretsOf(volume corev1.Volume) (secrets []corev1.SecretProjection) {
	if secret := volume.Secret; secret != nil {
		return []corev1.SecretProjection{{LocalObjectReference: corev1.LocalObjectReference{Name: secret.SecretName}, Items: secret.Items}}
	}
	for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if source.Secret != nil {
			secrets = append(secrets, *source.Secret)
		}
	}
	return secrets
}

func copiesBy(mount corev1.VolumeMount, secret corev1.SecretProjection) (copies []SecretCopy) {
	path, by := mount.SubPath, "subPath"
	if mount.SubPathExpr != "" {
		path, by = mount.SubPathExpr, "subPathExpr"
	}
	if path == "" {
		return nil
	}
	if strings.Contains(path, "$(") {
		path = ""
	}
	if len(secret.Items) == 0 {
		return []SecretCopy{{secret.Name, path, by}}
	}
	for _, item := range secret.Items {
		if path == "" || strings.HasPrefix(item.Path+"/", strings.TrimSuffix(path, "/")+"/") {
			copies = append(copies, SecretCopy{secret.Name, item.Key, by})
		}
	}
	return copies
}

// asksForRestarts knows the annotations of Reloader and Wave, which replace the pods when a Secret changes.
func asksForRestarts(object metav1.Object) bool {
	for key, value := range object.GetAnnotations() {
		isForSecrets := strings.HasPrefix(key, "reloader.stakater.com/") || strings.HasPrefix(key, "secret.reloader.stakater.com/")
		if (isForSecrets || key == "wave.pusher.com/update-on-config-change") && value != "false" {
			return true
		}
	}
	return false
}
