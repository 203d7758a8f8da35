package workload

import (
	"bytes"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// RunsToCompletion reports whether a pod ends by itself, as a Job's does.
func RunsToCompletion(pod *corev1.Pod) bool {
	return pod.Spec.RestartPolicy == corev1.RestartPolicyNever || pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
}

// Next returns the pods that a template would give now. Given one that the workload has, they get what admission added to that one.
func (w *Workload) Next(now *corev1.Pod) (next []netpol.Endpoint) {
	for _, pod := range w.Pods() {
		pod.Labels, pod.Ports = maps.Clone(pod.Labels), slices.Clone(pod.Ports)
		for _, key := range []string{"controller-uid", batchv1.ControllerUidLabel} {
			if pod.Labels[key] != "" {
				pod.Labels[key] = generated
			}
		}
		if now != nil {
			pod.Labels = labels.Merge(admittedLabels(now), pod.Labels)
			for _, container := range slices.Concat(now.Spec.Containers, now.Spec.InitContainers) {
				if !slices.Contains(w.containers, container.Name) {
					pod.Ports = append(pod.Ports, container.Ports...)
				}
			}
		}
		next = append(next, pod)
	}
	return next
}

// admittedLabels are those that no client wrote. The API server records who wrote each field before admission adds its own.
func admittedLabels(pod *corev1.Pod) labels.Set {
	admitted := labels.Set{}
	for key, value := range pod.Labels {
		mayHaveWritten := func(entry metav1.ManagedFieldsEntry) bool { return entry.FieldsV1 == nil || Wrote(entry, key) }
		if len(pod.ManagedFields) > 0 && !slices.ContainsFunc(pod.ManagedFields, mayHaveWritten) {
			admitted[key] = value
		}
	}
	return admitted
}

// Wrote reports whether a field manager is recorded as the writer of a field of some name, at any depth.
func Wrote(writer metav1.ManagedFieldsEntry, field string) bool {
	return writer.FieldsV1 != nil && bytes.Contains(writer.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`))
}

// Alike reports whether a pod is, to any policy, what a template would give. The hashes and UIDs that controllers add are not compared.
func Alike(next, pod netpol.Endpoint) bool {
	sameLabel := func(wanted, has string) bool { return wanted == has || wanted == generated }
	return maps.EqualFunc(next.Labels, pod.Labels, sameLabel) && maps.Equal(portsOf(next), portsOf(pod)) &&
		next.HostNetwork == pod.HostNetwork && next.RunsAs() == pod.RunsAs()
}

func portsOf(pod netpol.Endpoint) map[corev1.ContainerPort]bool {
	ports := map[corev1.ContainerPort]bool{}
	for _, port := range pod.Ports {
		port.Protocol = OrTCP(port.Protocol)
		ports[port] = true
	}
	return ports
}
