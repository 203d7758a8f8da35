package manifests

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/wireproof/wireproof/reference/kueue/internal/upstreamtest"
)

var operand = os.DirFS("../../operand")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T) *Source {
	t.Helper()
	source, err := Load(operand, upstreamtest.Components(t), "kueue:test")
	must(t, err)
	return source
}

func find(t *testing.T, objects []*Object, name string) *Object {
	t.Helper()
	i := slices.IndexFunc(objects, func(object *Object) bool { return object.GetName() == name })
	if i < 0 {
		t.Fatalf("there is no %s", name)
	}
	return objects[i]
}

func typed[T any](t *testing.T, object *Object) T {
	t.Helper()
	var value T
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &value, true))
	return value
}

func deployed(t *testing.T) []*Object {
	t.Helper()
	folder := os.DirFS("../../deploy")
	names, err := fs.Glob(folder, "*.yaml")
	must(t, err)
	var objects []*Object
	for _, name := range names {
		must(t, readObjects(folder, name, &objects))
	}
	return objects
}

func TestBadFilesAreNamed(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"policies.yaml", "spec: [", "policies.yaml: "},
		{"services.yaml", "kind: Service", "services.yaml: an object lacks its kind or its name"},
		{"manager.yaml", "", "manager.yaml: want one Deployment, found 0"},
		{"manager.yaml", "{kind: Deployment, metadata: {name: a}}", "manager.yaml: the Deployment has no container"},
		{"admission.yaml", "allways: []", `unknown field "allways"`},
		{"owner.yaml", "name: cluster", "read upstream Kueue's files: open rbac/role.yaml"},
	} {
		folder := t.TempDir()
		must(t, os.CopyFS(folder, operand))
		must(t, os.WriteFile(filepath.Join(folder, test.file), []byte(test.content), 0o600))
		_, err := Load(os.DirFS(folder), os.DirFS(t.TempDir()), "kueue")
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestBuiltInKindsHaveNoUnknownField(t *testing.T) {
	s := load(t)
	manager := render(t, s, "", slices.Collect(maps.Keys(s.frameworks))...)
	decoder := serializer.NewCodecFactory(clientgoscheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	for _, object := range slices.Concat(deployed(t), s.Policies, s.RBAC, s.Services, s.Monitoring, manager.Webhooks, []*Object{manager.Deployment}) {
		text, err := object.MarshalJSON()
		must(t, err)
		if _, _, err := decoder.Decode(text, nil, nil); err != nil && !runtime.IsNotRegisteredError(err) {
			t.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
	}
}

func TestEveryBindingHasItsRole(t *testing.T) {
	source := load(t)
	roles := []string{"Role kube-system/extension-apiserver-authentication-reader"}
	objects := slices.Concat(source.RBAC, source.Monitoring, deployed(t))
	for _, object := range objects {
		roles = append(roles, object.GetKind()+" "+object.GetNamespace()+"/"+object.GetName())
	}
	for _, object := range objects {
		if strings.HasSuffix(object.GetKind(), "RoleBinding") {
			ref := typed[rbacv1.RoleBinding](t, object).RoleRef
			if !slices.Contains(roles, ref.Kind+" "+object.GetNamespace()+"/"+ref.Name) {
				t.Errorf("%s binds the missing %s %s", object.GetName(), ref.Kind, ref.Name)
			}
		}
	}
}

func TestConversionWebhooks(t *testing.T) {
	var converted []string
	for _, object := range load(t).CRDs {
		crd := typed[apiextensionsv1.CustomResourceDefinition](t, object)
		if crd.Spec.Conversion == nil {
			continue
		}
		converted = append(converted, crd.Spec.Names.Plural)
		config := crd.Spec.Conversion.Webhook.ClientConfig
		target := config.Service.Namespace + "/" + config.Service.Name + *config.Service.Path
		if target != Namespace+"/kueue-webhook-service/convert" || config.CABundle != nil ||
			crd.Annotations["cert-manager.io/inject-ca-from"] != Namespace+"/webhook-cert" {
			t.Errorf("%s calls %s with caBundle %q and annotations %v", crd.Name, target, config.CABundle, crd.Annotations)
		}
	}
	if want := []string{"localqueues", "clusterqueues", "cohorts", "workloads", "multikueueclusters"}; !slices.Equal(converted, want) {
		t.Errorf("got %v, want %v", converted, want)
	}
}

func TestTheCRDAcceptsExactlyTheKnownFrameworks(t *testing.T) {
	crd := typed[apiextensionsv1.CustomResourceDefinition](t, find(t, deployed(t), "kueues.kueue.openshift.io"))
	spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
	var accepted []string
	for _, value := range spec.Properties["config"].Properties["integrations"].Properties["frameworks"].Items.Schema.Enum {
		accepted = append(accepted, strings.Trim(string(value.Raw), `"`))
	}
	if known := slices.Sorted(maps.Keys(load(t).frameworks)); !slices.Equal(accepted, known) {
		t.Errorf("the CRD accepts %v; frameworks.yaml has %v", accepted, known)
	}
}
