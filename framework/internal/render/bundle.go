package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/wireproof/wireproof/framework/internal/text/document"
)

// csv holds the fields of a ClusterServiceVersion from which OLM makes objects.
type csv struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Install struct {
			Spec struct {
				Deployments        []csvDeployment `json:"deployments"`
				Permissions        []permission    `json:"permissions"`
				ClusterPermissions []permission    `json:"clusterPermissions"`
			} `json:"spec"`
		} `json:"install"`
		InstallModes []installMode `json:"installModes"`
		Webhooks     []csvWebhook  `json:"webhookdefinitions"`
		APIServices  struct {
			Owned []csvAPIService `json:"owned"`
		} `json:"apiservicedefinitions"`
	} `json:"spec"`
}

type csvDeployment struct {
	Name  string                `json:"name"`
	Label map[string]string     `json:"label"`
	Spec  appsv1.DeploymentSpec `json:"spec"`
}

type permission struct {
	ServiceAccountName string              `json:"serviceAccountName"`
	Rules              []rbacv1.PolicyRule `json:"rules"`
}

type installMode struct {
	Type      string `json:"type"`
	Supported bool   `json:"supported"`
}

// readNamespaces is what OLM adds to each role of an operator that watches all namespaces.
var readNamespaces = rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get", "list", "watch"}}

// isCSV leaves out one with a UID, which was dumped from a cluster and has made its objects already.
func isCSV(object Object) bool {
	return object.GetKind() == "ClusterServiceVersion" && object.GetUID() == ""
}

// bundleManifests returns the folder or file that holds a ClusterServiceVersion: manifests/ in a bundle, or the path itself.
func bundleManifests(path string) string {
	for _, candidate := range []string{filepath.Join(path, "manifests"), path} {
		files, _ := manifestFiles(candidate, false)
		if slices.ContainsFunc(files, holdsCSV) {
			return candidate
		}
	}
	return ""
}

func holdsCSV(file string) bool {
	// A larger file is a dump, and not worth reading twice.
	const largest = 8 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	content, _ := os.ReadFile(file)
	if !bytes.Contains(document.Text(content), []byte("ClusterServiceVersion")) {
		return false
	}
	var read Rendering
	return read.add(file, content) == nil && slices.ContainsFunc(read.Objects, isCSV)
}

func renderBundle(path string, options Options) (Rendering, error) {
	shipped, err := readManifests(bundleManifests(path), false)
	if err != nil {
		return Rendering{}, err
	}
	source := shipped[slices.IndexFunc(shipped, isCSV)]
	olm := &installation{file: source.File, objects: slices.DeleteFunc(slices.Clone(shipped), isCSV)}
	if versions := len(shipped) - len(olm.objects); versions > 1 {
		return Rendering{}, fmt.Errorf("it holds %d ClusterServiceVersions, and must hold one", versions)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(source.Object, &olm.csv); err != nil {
		return Rendering{}, fmt.Errorf("%s: %w", source.File, err)
	}
	olm.namespace = cmp.Or(options.Namespace, olm.Metadata.Annotations["operatorframework.io/suggested-namespace"], "default")
	rendering := Rendering{Namespace: olm.namespace, Digest: digest(Plain(shipped), olm.namespace)}
	// OLM puts every object in the operator's namespace, whatever the file says.
	for _, object := range olm.objects {
		object.SetNamespace("")
	}
	if err := olm.install(); err != nil {
		return Rendering{}, fmt.Errorf("%s: %w", source.File, err)
	}
	rendering.Objects = olm.objects
	return rendering, nil
}

// installation makes the objects that OLM would.
type installation struct {
	csv
	file, namespace string
	objects         []Object
}

func (o *installation) install() error {
	strategy := o.Spec.Install.Spec
	if len(strategy.Deployments) == 0 {
		return errors.New("spec.install.spec.deployments lists none")
	}
	for i, granted := range strategy.Permissions {
		name := fmt.Sprintf("%s-%d", o.Metadata.Name, i)
		o.grant("Role", name, granted)
		if o.watchesAll() {
			granted.Rules = append(granted.Rules, readNamespaces)
			o.grant("ClusterRole", name, granted)
		}
	}
	for i, granted := range strategy.ClusterPermissions {
		o.grant("ClusterRole", fmt.Sprintf("%s-cluster-%d", o.Metadata.Name, i), granted)
	}
	if err := o.serve(); err != nil {
		return err
	}
	for _, deployment := range strategy.Deployments {
		o.deploy(deployment)
	}
	return nil
}

// watchesAll reports whether the operator is installed for all namespaces, as it is where it supports that, or for its own.
func (o *installation) watchesAll() bool {
	return len(o.Spec.InstallModes) == 0 || slices.Contains(o.Spec.InstallModes, installMode{Type: "AllNamespaces", Supported: true})
}

func (o *installation) deploy(deployment csvDeployment) {
	annotations := map[string]string{}
	maps.Copy(annotations, o.Metadata.Annotations)
	maps.Copy(annotations, deployment.Spec.Template.Annotations)
	annotations["olm.operatorNamespace"], annotations["olm.targetNamespaces"] = o.namespace, o.namespace
	if o.watchesAll() {
		annotations["olm.targetNamespaces"] = ""
	}
	deployment.Spec.Template.Annotations = annotations
	condition := corev1.EnvVar{Name: "OPERATOR_CONDITION_NAME", Value: o.Metadata.Name}
	for i := range deployment.Spec.Template.Spec.Containers {
		container := &deployment.Spec.Template.Spec.Containers[i]
		container.Env = slices.DeleteFunc(container.Env, func(own corev1.EnvVar) bool { return own.Name == condition.Name })
		container.Env = append([]corev1.EnvVar{condition}, container.Env...)
	}
	o.account(deployment.Spec.Template.Spec.ServiceAccountName)
	o.add("apps/v1", "Deployment", deployment.Name, &appsv1.Deployment{Spec: deployment.Spec}).SetLabels(deployment.Label)
}

func (o *installation) grant(kind, name string, granted permission) {
	o.account(granted.ServiceAccountName)
	o.add(rbacv1.SchemeGroupVersion.String(), kind, name, &rbacv1.Role{Rules: granted.Rules})
	o.bind(name, kind, name, granted.ServiceAccountName)
}

func (o *installation) bind(name, roleKind, role, account string) Object {
	return o.add(rbacv1.SchemeGroupVersion.String(), roleKind+"Binding", name, &rbacv1.RoleBinding{
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roleKind, Name: role},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: o.namespace, Name: cmp.Or(account, "default")}},
	})
}

func (o *installation) account(name string) {
	if name != "" && name != "default" && o.find("ServiceAccount", name) < 0 {
		o.add("v1", "ServiceAccount", name, &corev1.ServiceAccount{})
	}
}

func (o *installation) find(kind, name string) int {
	return slices.IndexFunc(o.objects, func(object Object) bool { return object.GetKind() == kind && object.GetName() == name })
}

// add replaces an object of that name that the bundle ships.
func (o *installation) add(apiVersion, kind, name string, typed any) Object {
	object := Object{Unstructured: objectOf(apiVersion, kind, name, typed), File: o.file}
	if at := o.find(kind, name); at >= 0 {
		o.objects = slices.Delete(o.objects, at, at+1)
	}
	o.objects = append(o.objects, object)
	return object
}

func objectOf(apiVersion, kind, name string, typed any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fieldsOf(typed)}
	delete(object.Object, "status")
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetName(name)
	return object
}

// fieldsOf takes one of Kubernetes' own types, which always convert.
func fieldsOf(typed any) map[string]any {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	utilruntime.Must(err)
	return fields
}
