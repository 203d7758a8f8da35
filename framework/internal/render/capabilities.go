package render

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/kube/fake"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// helmFor returns a Helm whose client sends nothing, and that tells templates about the target.
// Helm installs crds/ before it renders, so their APIs count as served.
func helmFor(t Target, crds []Object) (*action.Configuration, error) {
	helm := action.NewConfiguration()
	helm.KubeClient = &fake.PrintingKubeClient{Out: io.Discard}
	helm.Releases = storage.Init(driver.NewMemory())
	apis := stableAPIs()
	if t.Kubeconfig != "" {
		cluster, err := kube.Connect(t.Kubeconfig)
		if err != nil {
			return nil, err
		}
		if t.KubeVersion, err = cluster.Version(context.Background()); err != nil {
			return nil, err
		}
		if apis, err = action.GetVersionSet(cluster.Clientset.Discovery()); err != nil {
			return nil, err
		}
		helm.RESTClientGetter = lookup{config: cluster.Config}
	}
	helm.Capabilities = common.DefaultCapabilities.Copy()
	helm.Capabilities.APIVersions = slices.Concat(apis, t.MoreAPIVersions, apisOf(crds))
	if t.KubeVersion != "" {
		version, err := common.ParseKubeVersion(t.KubeVersion)
		if err != nil {
			return nil, err
		}
		helm.Capabilities.KubeVersion = *version
	}
	return helm, nil
}

// lookup serves the template function of that name. Helm needs no other method once it has the capabilities.
type lookup struct {
	action.RESTClientGetter
	config *rest.Config
}

func (l lookup) ToRESTConfig() (*rest.Config, error) { return l.config, nil }

// stableAPIs are those that every cluster serves. Helm has added CRDs to client-go's scheme, and not APIServices.
func stableAPIs() []string {
	apis := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		isStable := strings.Trim(kind.Version, "0123456789") == "v"
		if _, isObject := reflect.New(goType).Interface().(metav1.Object); isObject && isStable {
			apis = append(apis, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

func apisOf(crds []Object) (apis []string) {
	for _, crd := range crds {
		versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
		for _, entry := range versions {
			version, _ := entry.(map[string]any)
			api := fmt.Sprintf("%s/%v", crd.text("spec", "group"), version["name"])
			apis = append(apis, api, api+"/"+crd.text("spec", "names", "kind"))
		}
	}
	return apis
}
