package dump

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/document"
)

func (r *fileReader) addObject(at source, u *unstructured.Unstructured) {
	err := r.normalizeVersion(u)
	gvk := u.GroupVersionKind()
	builtIn := scheme().Recognizes(gvk)
	if u.GetName() == "" && u.GetGenerateName() != "" {
		r.generated++
		u.SetName(u.GetGenerateName() + strconv.Itoa(r.generated))
	}
	switch {
	case u.GetName() == "" && (builtIn && gvk.Kind != "Status" || isPolicy(gvk.Kind)):
		err = cmp.Or(err, errors.New("it has no name"))
	case u.GetName() == "":
		// Some tool's settings, or an API error.
		return
	case isClusterScoped(gvk.GroupKind()):
		u.SetNamespace("")
	case u.GetNamespace() == "" && (builtIn || isNamespaced(gvk.GroupKind())),
		gvk.Kind == "ClusterServiceVersion" && u.GetNamespace() == "placeholder":
		u.SetNamespace(r.namespace)
		r.assumed = true
		name := gvk.Kind + " " + u.GetName()
		if isPolicy(gvk.Kind) {
			r.defaultedPolicies = append(r.defaultedPolicies, name)
		} else if affectsVerdicts(gvk.Kind) {
			r.defaulted = append(r.defaulted, name)
		}
	}
	o := &object{file: r.file, position: at.positionOf(gvk.Kind)}
	if slices.Contains(otherPolicyKinds, gvk.GroupKind().String()) {
		r.mayHoldPolicy = true
		r.gap(fmt.Sprintf("%s, of %s, is not evaluated, and may change what is allowed", referenceTo(u), gvk.Group),
			"Leave it out to judge the network policies alone.")
	}
	if err == nil {
		err = r.fill(o, at, u)
	}
	if err == nil && gvk.Kind == "ClusterServiceVersion" && !o.stored {
		err = r.addClusterServiceVersion(u, o)
	}
	if err != nil {
		r.addRefused(u)
		r.refuse(o.line, referenceTo(u), err)
		return
	}
	if r.collect(gvk.GroupKind(), u.GetNamespace())[u.GetName()] == nil {
		r.objects++
	}
	r.keep(referenceTo(u), o)
	r.operator = r.operator || gvk.Kind == "CustomResourceDefinition" && !o.stored
}

// refuse reports an object that cannot be taken as written.
func (r *fileReader) refuse(line int, ref reference, cause error) {
	if isPolicy(ref.Kind) {
		r.markUnread(ref, cause)
	}
	cause = fmt.Errorf("%s: %w", ref, cause)
	if line > 0 {
		cause = fmt.Errorf("line %d: %w", line, cause)
	}
	r.problem(refusal{cause})
}

func (r *fileReader) fill(o *object, at source, u *unstructured.Unstructured) error {
	ref := referenceTo(u)
	r.latestEvent = latestObjectTime(u.Object, r.latestEvent)
	// These repeat the object.
	trimManagedFields(u)
	unstructured.RemoveNestedField(u.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if ref.GroupKind == (schema.GroupKind{Kind: "Secret"}) {
		encodeRedactedValues(u)
	}
	data, err := json.Marshal(u.Object)
	if err != nil {
		return err
	}
	typed, unknown, err := decodeStrictly(u.GroupVersionKind(), data)
	if err != nil {
		return document.WrongType(err)
	}
	o.packed, o.labels, o.created, o.stored = pack(data), u.GetLabels(), u.GetCreationTimestamp().Time, kube.IsStored(u)
	// A manifest has no version, which makes it older than any capture.
	o.resourceVersion, _ = strconv.ParseUint(u.GetResourceVersion(), 10, 64)
	o.hasConditions = has(u, "status", "conditions")
	o.isInert = ref.Kind == "CustomResourceDefinition" && !has(u, "spec", "conversion", "webhook") && !o.hasConditions

	repeated := at.repeated()
	if isPolicy(ref.Kind) {
		return checkPolicy(typed, o.stored, unknown, repeated)
	}
	// A cluster may be newer than this build, so what it has stored is taken as it is.
	if !o.stored {
		r.checkManifest(ref, u, unknown, repeated)
	}
	return nil
}

// decodeStrictly finds a field of the wrong type while its file is still known, and before it can fail a whole List.
func decodeStrictly(gvk schema.GroupVersionKind, data []byte) (typed runtime.Object, unknown []string, err error) {
	if typed, err = scheme().New(gvk); err != nil {
		typed = &metav1.PartialObjectMetadata{}
		return typed, nil, json.Unmarshal(data, typed)
	}
	strictErrors, err := strictjson.UnmarshalStrict(data, typed, strictjson.DisallowUnknownFields)
	for _, strictError := range strictErrors {
		if field, is := errors.AsType[strictjson.FieldError](strictError); is {
			unknown = append(unknown, field.FieldPath())
		}
	}
	return typed, unknown, err
}

// checkManifest names what was ignored in a manifest of a kind that affects verdicts.
func (r *fileReader) checkManifest(ref reference, u *unstructured.Unstructured, unknown, repeated []string) {
	if held := embeddedPolicyKind(u.Object["spec"]); held != "" {
		r.gap(fmt.Sprintf("%s holds a %s, which was not evaluated", ref, held), "Pass that policy itself.")
	}
	makesPods := has(u, "spec", "template", "spec", "containers")
	if gvk := u.GroupVersionKind(); !affectsVerdicts(ref.Kind) && makesPods && scheme().IsGroupRegistered(gvk.Group) && !scheme().Recognizes(gvk) {
		r.problem(fmt.Errorf("%s: %s has no such kind", ref, u.GetAPIVersion()))
	}
	if !affectsVerdicts(ref.Kind) {
		return
	}
	if len(unknown) > 0 {
		r.note(ref.object(), "%s in %s has the unknown field %s, which was ignored", ref, r.file.name, strings.Join(unknown, ", "))
	}
	if len(repeated) > 0 {
		r.note(ref.object(), "%s in %s repeats the field %s, of which the last counts", ref, r.file.name, strings.Join(repeated, ", "))
	}
	if ref.Group == "apps" && !has(u, "spec", "template", "metadata", "labels") && (!r.isPackage || !isScaledToZero(u)) {
		r.needsInput = r.needsInput || !r.isPackage
		r.gap(fmt.Sprintf("%s in %s gives its pods no labels, as if it were a patch", ref, r.file.name), fixPatch, ref.object())
	}
}

func isScaledToZero(u *unstructured.Unstructured) bool {
	replicas, isSet, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "replicas")
	return isSet && fmt.Sprint(replicas) == "0"
}

func isWorkload(kind string) bool {
	return slices.Contains([]string{
		"Pod", "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "DeploymentConfig", "Rollout",
	}, kind)
}

func affectsVerdicts(kind string) bool {
	return isPolicy(kind) || isWorkload(kind) || slices.Contains([]string{
		"Namespace", "Service", "Secret", "Certificate", "APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
	}, kind)
}

// encodeRedactedValues turns a placeholder such as "1679 bytes long" into base64,
// which is all that a Secret's data may hold.
func encodeRedactedValues(secret *unstructured.Unstructured) {
	data, _ := secret.Object["data"].(map[string]any)
	for key, value := range data {
		text, isText := value.(string)
		if _, err := base64.StdEncoding.DecodeString(text); value != nil && (!isText || err != nil) {
			data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
		}
	}
}

// trimManagedFields keeps only which of a pod's labels some client wrote. The others came from admission, as the next pod's will.
func trimManagedFields(u *unstructured.Unstructured) {
	metadata, _ := u.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	delete(metadata, "managedFields")
	written := map[string]any{}
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		labels, _, _ := unstructured.NestedFieldNoCopy(fields, "fieldsV1", "f:metadata", "f:labels")
		keys, _ := labels.(map[string]any)
		maps.Copy(written, keys)
	}
	if u.GetKind() == "Pod" && len(written) > 0 {
		metadata["managedFields"] = []any{map[string]any{"fieldsV1": map[string]any{"f:metadata": map[string]any{"f:labels": written}}}}
	}
}
