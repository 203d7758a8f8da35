// Package workload is the one answer to "which pods is this, whose pod is that, is it ready, where does this Service lead".
// It reads through a client.Reader, so the answer is the same for a cluster and a dump.
package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Workload is a pod, or the pod that a template would give, so that policies can be evaluated on manifests too.
type Workload struct {
	// Endpoint has the workload's name. It has its namespace's labels if it comes from an Index.
	netpol.Endpoint
	Kind string
	// Owner is what made it. For the pod of a Deployment, it is the Deployment.
	Owner Ref
	State State
	// Historical marks what may no longer run: a pod that has ended or is terminating, or a template that its owner may have replaced.
	Historical bool
	// Stored is true of an object from a cluster, and false of a manifest.
	Stored bool
	// Ours marks what wireproof made for its own use.
	Ours bool
	// Owners are all of them, controllers or not, and Release is the Helm release that it came with.
	Owners  []metav1.OwnerReference
	Release string
	// Addresses are those that a pod holds, as written.
	Addresses []string
	// Account is the ServiceAccount whose token it holds, if it holds one. That account can still turn the token off, unless the pod insists.
	Account        string
	InsistsOnToken bool
	// Secrets are those that it mounts.
	Secrets []string
	// Copies are the values of Secrets that its pods keep as they were at the start. It has none if it is restarted when they change.
	Copies []SecretCopy
	// ClusterDNS is true if it resolves names through the cluster's DNS pods.
	ClusterDNS bool
	// HostArgs are the commands and arguments of a pod on the host network, which may say which addresses it takes.
	HostArgs []string

	// The rest is set only for a template.

	Selector *metav1.LabelSelector
	// Numbered holds each pod, if they differ in their labels. Endpoint has the labels of the first.
	Numbered []netpol.Endpoint
	// OwnLabels are those of the workload itself, which no policy or Service selects by. Annotations are its pods'.
	OwnLabels, Annotations map[string]string

	containers []string
}

// State says why a workload takes no traffic, in words that follow its name.
type State string

// A workload is Up unless something shows otherwise: a manifest has no status.
const (
	Up             State = ""
	Pending        State = "has not started"
	NotReady       State = "is not Ready"
	NoReadyReplica State = "has no Ready replica"
	NoReplicas     State = "has 0 replicas"
)

func stateOfReplicas(wanted, ready int32, observedGeneration int64) State {
	switch {
	case wanted == 0:
		return NoReplicas
	case observedGeneration > 0 && ready == 0:
		return NoReadyReplica
	default:
		return Up
	}
}

func stateOfPod(pod *corev1.Pod) State {
	hasCondition := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
	switch {
	case pod.Status.Phase == corev1.PodPending && pod.Status.PodIP == "":
		return Pending
	case pod.Status.Phase == corev1.PodPending, hasCondition && !podutils.IsPodReady(pod):
		return NotReady
	default:
		return Up
	}
}

// Ref names the workload.
func (w *Workload) Ref() Ref {
	return Ref{w.Kind, client.ObjectKey{Namespace: w.Namespace, Name: w.Name}}
}

// Object names the workload in a finding.
func (w *Workload) Object() result.Object {
	return result.Object{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}
}

// Title is as in "Deployment shop/web".
func (w *Workload) Title() string { return w.Ref().String() }

// Pods returns one endpoint, or one for each numbered pod.
func (w *Workload) Pods() []netpol.Endpoint {
	if len(w.Numbered) > 0 {
		return w.Numbered
	}
	return []netpol.Endpoint{w.Endpoint}
}

// SelectedBy reports whether a selector matches any of its pods.
func (w *Workload) SelectedBy(selector *metav1.LabelSelector) bool {
	return slices.ContainsFunc(w.Pods(), func(pod netpol.Endpoint) bool { return netpol.Selects(selector, pod.Labels) })
}

// OfPod is one pod as a workload.
func OfPod(pod *corev1.Pod) *Workload { return newWorkload("Pod", pod) }

func newWorkload(kind string, object client.Object) *Workload {
	template := templateOf(object)
	pod := &template.Pods[0]
	w := &Workload{Endpoint: netpol.PodEndpoint(pod, nil), Kind: kind, Owner: OwnerOf(object), Stored: kube.IsStored(object)}
	w.Name, w.Ours, w.Owners = object.GetName(), kube.IsWireproofs(object), object.GetOwnerReferences()
	w.Release = prose.Join("/", object.GetAnnotations()["meta.helm.sh/release-namespace"], object.GetAnnotations()["meta.helm.sh/release-name"])
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		w.containers = append(w.containers, container.Name)
	}
	w.readSpec(&pod.Spec)
	if asksForRestarts(object) || asksForRestarts(pod) {
		w.Copies = nil
	}
	if kind == "Pod" {
		if Kind(w.Owner.Kind) == "" {
			// It is its own template.
			w.Annotations = pod.Annotations
		}
		w.State, w.Historical = stateOfPod(pod), HasEnded(pod) || pod.DeletionTimestamp != nil
		if !HasEnded(pod) {
			w.Addresses = netpol.PodAddresses(pod)
		}
		return w
	}
	w.State, w.Selector = template.state, template.Selector
	w.OwnLabels, w.Annotations = object.GetLabels(), pod.Annotations
	w.Historical = w.Owner != Ref{} && slices.Contains([]string{"ReplicaSet", "ReplicationController", "Job"}, kind)
	if pod.Name != w.Name {
		for i := range template.Pods {
			w.Numbered = append(w.Numbered, netpol.PodEndpoint(&template.Pods[i], nil))
		}
	}
	return w
}

func (w *Workload) readSpec(spec *corev1.PodSpec) {
	w.ClusterDNS = spec.DNSPolicy != corev1.DNSNone && spec.DNSPolicy != corev1.DNSDefault
	if ptr.Deref(spec.AutomountServiceAccountToken, true) {
		w.Account = cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount, "default")
		w.InsistsOnToken = spec.AutomountServiceAccountToken != nil
	}
	for i := 0; spec.HostNetwork && i < len(spec.Containers); i++ {
		w.HostArgs = slices.Concat(w.HostArgs, spec.Containers[i].Command, spec.Containers[i].Args)
	}
	w.readSecrets(spec)
}
