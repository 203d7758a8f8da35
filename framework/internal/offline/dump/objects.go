package dump

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

func (d *Dump) addDocument(f file, document []byte) error {
	var u unstructured.Unstructured
	if err := json.Unmarshal(document, &u.Object); err != nil {
		return err
	}
	return d.add(f, &u)
}

// add takes an object or a list, and passes over data that is neither.
func (d *Dump) add(f file, u *unstructured.Unstructured) error {
	_, hasItems := u.Object["items"]
	_, hasMetadata := u.Object["metadata"]
	switch kind, apiVersion := u.GetKind(), u.GetAPIVersion(); {
	case kind == "" && apiVersion != "" && (hasItems || hasMetadata):
		return errors.New("it has no kind, as if the file were cut off")
	case kind != "" && apiVersion == "" && (hasItems || hasMetadata):
		return fmt.Errorf("the %s has no apiVersion", kind)
	case kind == "" || apiVersion == "":
		return nil
	case strings.HasSuffix(kind, "List") && (hasItems || u.GetName() == ""):
		return d.addList(f, u)
	default:
		if err := d.addObject(f, u); err != nil {
			return fmt.Errorf("%s %q: %w", kind, u.GetName(), err)
		}
		return nil
	}
}

func (d *Dump) addList(f file, list *unstructured.Unstructured) error {
	items, isSequence := list.Object["items"].([]any)
	if !isSequence && list.Object["items"] != nil {
		return fmt.Errorf("the items of the %s are not a list", list.GetKind())
	}
	itemKind := list.GroupVersionKind()
	itemKind.Kind = strings.TrimSuffix(itemKind.Kind, "List")
	typed := itemKind.Kind != ""

	var problem error
	for i, item := range items {
		fields, isObject := item.(map[string]any)
		if !isObject {
			problem = cmp.Or(problem, fmt.Errorf("item %d is not an object", i))
			continue
		}
		u := &unstructured.Unstructured{Object: fields}
		if typed && (u.GetKind() == "" || u.GetAPIVersion() == "") {
			u.SetGroupVersionKind(itemKind)
		}
		problem = cmp.Or(problem, d.add(f, u))
	}

	switch namespace := f.listNamespace(); {
	case !typed || problem != nil:
	case clusterScoped.Has(itemKind.GroupKind().String()):
		d.collect(itemKind.GroupKind(), "")
	case namespace != "":
		d.mustGather = true
		if len(items) == 0 {
			d.collect(itemKind.GroupKind(), namespace)
		}
	}
	return problem
}

func (d *Dump) addObject(f file, u *unstructured.Unstructured) error {
	gvk := u.GroupVersionKind()
	builtIn := scheme().Recognizes(gvk)
	name := cmp.Or(u.GetName(), u.GetGenerateName())
	switch {
	case name == "" && builtIn && gvk.Kind != "Status":
		return errors.New("it has no name")
	case name == "":
		// Some tool's settings, such as a Kustomization, or an API error.
		return nil
	case clusterScoped.Has(gvk.GroupKind().String()):
		u.SetNamespace("")
	case builtIn && u.GetNamespace() == "":
		u.SetNamespace(metav1.NamespaceDefault)
	}
	if gvk.GroupKind() == (schema.GroupKind{Kind: "Secret"}) {
		encodeRedactedValues(u)
	}
	data, err := json.Marshal(u.Object)
	if err != nil {
		return err
	}
	if err := decodable(gvk, data); err != nil {
		return err
	}

	// A manifest has no version, which makes it older than any capture.
	resourceVersion, _ := strconv.ParseUint(u.GetResourceVersion(), 10, 64)
	o := &object{json: data, labels: u.GetLabels(), created: u.GetCreationTimestamp().Time, resourceVersion: resourceVersion, file: f.name}
	if byName := d.collect(gvk.GroupKind(), u.GetNamespace()); byName[name] == nil || o.supersedes(byName[name]) {
		byName[name] = o
	}
	d.lastSeen = latestObjectTime(u.Object, d.lastSeen)
	return nil
}

// decodable finds a field of the wrong type while its file is still known, and
// before it can fail a whole List.
func decodable(gvk schema.GroupVersionKind, data []byte) error {
	typed, err := scheme().New(gvk)
	if runtime.IsNotRegisteredError(err) {
		typed, err = &metav1.PartialObjectMetadata{}, nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, typed); err != nil {
		return err
	}
	// What a cluster has stored is a fact to judge, valid or not.
	if policy, isPolicy := typed.(*networkingv1.NetworkPolicy); isPolicy && policy.UID == "" {
		return validatePolicy(&policy.Spec)
	}
	return nil
}

// encodeRedactedValues turns a stand-in such as "1679 bytes long" into base64,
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
