package render_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/render"
)

type files = map[string]string

func folder(t *testing.T, sets ...files) string {
	g, root := NewWithT(t), t.TempDir()
	for _, set := range sets {
		for name, content := range set {
			g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755)).To(Succeed())
			g.Expect(os.WriteFile(filepath.Join(root, name), []byte(content), 0o755)).To(Succeed())
		}
	}
	return root
}

func rendered(t *testing.T, path string, options render.Options) render.Rendering {
	t.Helper()
	rendering, err := render.Path(path, options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return rendering
}

// origins maps each object to its file, from root.
func origins(root string, rendering render.Rendering) files {
	found := files{}
	for _, object := range rendering.Objects {
		found[kube.Describe(object.Unstructured)] = strings.TrimPrefix(object.File, root+"/")
	}
	return found
}

func named(rendering render.Rendering, description string) render.Object {
	for _, object := range rendering.Objects {
		if kube.Describe(object.Unstructured) == description {
			return object
		}
	}
	panic("no " + description)
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

// forbidden is a server that no test may reach.
func forbidden(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { t.Errorf("%s was fetched", request.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}

const shopCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: shops.example.test},
  spec: {group: example.test, scope: Cluster, names: {kind: Shop}, versions: [{name: v1}]}}`

var shopChart = files{
	"Chart.yaml":                "{apiVersion: v2, name: shop, version: 1.0.0, kubeVersion: '>=1.30.0', dependencies: [{name: till, version: 1.0.0, condition: till.enabled}]}",
	"values.yaml":               "{colour: red, size: small, till: {enabled: true}}",
	"values.schema.json":        `{"properties": {"colour": {"type": "string"}}}`,
	"crds/shop.yaml":            "---\n" + shopCRD,
	"templates/NOTES.txt":       "Thank you: for installing: it",
	"templates/settings.yaml":   configMap("{{ .Release.Name }}-{{ .Values.colour }}-{{ .Values.size }}") + "data: {key: k{{ randAlpha 20 }}}",
	"templates/shop.yaml":       "{{ if .Capabilities.APIVersions.Has \"example.test/v1/Shop\" }}apiVersion: example.test/v1\nkind: Shop\nmetadata: {name: main}{{ end }}",
	"templates/hook.yaml":       configMap("hook") + "  annotations: {helm.sh/hook: 'pre-install, pre-upgrade', helm.sh/hook-weight: '-5'}",
	"templates/tests/test.yaml": configMap("test") + "  annotations: {helm.sh/hook: test}",

	"charts/till/Chart.yaml":          "{apiVersion: v2, name: till, version: 1.0.0}",
	"charts/till/templates/till.yaml": configMap("till"),
}

func TestAChartAsAFolderAndAsAPackage(t *testing.T) {
	g, root := NewWithT(t), folder(t, shopChart)
	loaded, err := loader.Load(root)
	g.Expect(err).NotTo(HaveOccurred())
	packaged, err := chartutil.Save(loaded, t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	for _, path := range []string{root, packaged} {
		rendering := rendered(t, path, render.Options{Namespace: "mall"})
		g.Expect(rendering.Format).To(Equal(render.Chart))
		g.Expect(origins(path, rendering)).To(Equal(files{
			"CustomResourceDefinition/shops.example.test": "crds/shop.yaml",
			"ConfigMap/mall/shop-red-small":               "templates/settings.yaml",
			"ConfigMap/mall/hook":                         "templates/hook.yaml",
			"ConfigMap/mall/till":                         "charts/till/templates/till.yaml",
			"Shop/main":                                   "templates/shop.yaml",
		}))
		g.Expect(named(rendering, "ConfigMap/mall/hook")).To(HaveField("IsHook", true))
	}
}

func TestLaterValuesWin(t *testing.T) {
	g, root := NewWithT(t), folder(t, shopChart)
	values := filepath.Join(folder(t, files{"values.yaml": "\ufeffcolour: blue\r\nsize: large\r\ntill: {enabled: false}\r\n"}), "values.yaml")
	options := render.Options{Release: "corner", ValuesFiles: []string{values}, Values: map[string]any{"size": "huge"}}
	g.Expect(origins(root, rendered(t, root, options))).To(And(HaveKey("ConfigMap/default/corner-blue-huge"), Not(HaveKey("ConfigMap/default/till"))))
	g.Expect(render.Path(root, render.Options{Values: map[string]any{"colour": 7}})).Error().To(MatchError(ContainSubstring("colour")))
}

func TestADigestFollowsTheSourceAndNotChance(t *testing.T) {
	g := NewWithT(t)
	digest := func(changed files, options render.Options) string {
		return rendered(t, folder(t, shopChart, changed), options).Digest
	}
	first := digest(nil, render.Options{})
	g.Expect(digest(nil, render.Options{})).To(Equal(first))
	g.Expect(digest(files{"charts/till/templates/till.yaml": configMap("other")}, render.Options{})).NotTo(Equal(first))
	g.Expect(digest(nil, render.Options{Values: map[string]any{"size": "huge"}})).NotTo(Equal(first))
}

func TestAChartDownloadsNothing(t *testing.T) {
	g, incomplete := NewWithT(t), maps.Clone(shopChart)
	maps.DeleteFunc(incomplete, func(name, _ string) bool { return strings.HasPrefix(name, "charts/") })
	g.Expect(render.Path(folder(t, incomplete), render.Options{})).Error().To(MatchError(ContainSubstring("its dependency till is not in charts/")))
	rendered(t, folder(t, shopChart, files{"charts/till/values.schema.json": `{"$ref": "` + forbidden(t) + `/schema.json"}`}), render.Options{})
}

func TestAChartForAnotherKubernetes(t *testing.T) {
	NewWithT(t).Expect(render.Path(folder(t, shopChart), render.Options{Target: render.Target{KubeVersion: "v1.29.3"}})).Error().
		To(MatchError(ContainSubstring("it needs Kubernetes >=1.30.0")))
}

func TestADependencyThatIsOffMayBeMissing(t *testing.T) {
	g, incomplete := NewWithT(t), maps.Clone(shopChart)
	maps.DeleteFunc(incomplete, func(name, _ string) bool { return strings.HasPrefix(name, "charts/") })
	off := render.Options{Values: map[string]any{"till": map[string]any{"enabled": false}}}
	g.Expect(rendered(t, folder(t, incomplete), off).Lacking).To(ConsistOf(render.Dependency{Name: "till"}))
}

// chartOf has one template.
func chartOf(t *testing.T, template string, more ...files) string {
	return folder(t, append(more, files{"Chart.yaml": "{apiVersion: v2, name: My_Shop, version: 1.0.0}", "templates/t.yaml": template})...)
}

func TestAChartSeesTheAPIsOfEveryCluster(t *testing.T) {
	for api, served := range map[string]string{
		"networking.k8s.io/v1/NetworkPolicy": "true", "v1/Secret": "true", "autoscaling/v2": "true", "apiregistration.k8s.io/v1/APIService": "true",
		"apiextensions.k8s.io/v1/CustomResourceDefinition": "true",
		"policy/v1beta1": "false", "v1/PodList": "false", "cilium.io/v2": "false",
	} {
		root := chartOf(t, configMap(`has-{{ .Capabilities.APIVersions.Has "`+api+`" }}`))
		NewWithT(t).Expect(rendered(t, root, render.Options{}).Objects[0].GetName()).To(Equal("has-"+served), api)
	}
}

func TestAnUpgradeIsTheSecondRevision(t *testing.T) {
	g, root := NewWithT(t), chartOf(t, configMap("{{ .Release.Name }}-{{ .Release.Revision }}-{{ .Release.IsUpgrade }}-in-{{ .Release.Namespace }}"))
	for upgrade, name := range map[bool]string{false: "my-shop-1-false-in-mall", true: "my-shop-2-true-in-mall"} {
		g.Expect(rendered(t, root, render.Options{Namespace: "mall", Target: render.Target{Upgrade: upgrade}}).Objects[0].GetName()).To(Equal(name))
	}
}

func TestWhatHelmKeeps(t *testing.T) {
	root := folder(t, shopChart, files{
		"templates/data.yaml":      configMap("data") + "  annotations: {helm.sh/resource-policy: keep}",
		"templates/crd.yaml":       strings.ReplaceAll("---\n"+shopCRD, "shops", "stalls"),
		"charts/till/crds/in.yaml": strings.ReplaceAll("---\n"+shopCRD, "shops", "tills"),
	})
	var kept []string
	for _, object := range rendered(t, root, render.Options{}).Objects {
		if object.IsKept {
			kept = append(kept, object.GetName())
		}
	}
	NewWithT(t).Expect(kept).To(ConsistOf("data", "shops.example.test", "tills.example.test"))
}

func TestAKindsNameDoesNotGiveItsScope(t *testing.T) {
	root := folder(t, files{"all.yaml": `
{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: a}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: a}}
---
{apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}
---
{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: a}}`})
	NewWithT(t).Expect(slices.Collect(maps.Keys(origins(root, rendered(t, root, render.Options{Namespace: "mall"}))))).
		To(ConsistOf("Cluster/mall/a", "ClusterClass/mall/a", "Node/mall/a", "ClusterRole/a", "ClusterIssuer/a"))
}

func TestAKustomization(t *testing.T) {
	g, root := NewWithT(t), folder(t, files{
		"base/kustomization.yaml": "{resources: [a.yaml], generatorOptions: {disableNameSuffixHash: true}, configMapGenerator: [{name: made, literals: ['url=https://example.test/']}]}",
		"base/a.yaml":             "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {selector: {app: a}}",
		"live/kustomization.yml":  "{namespace: mall, namePrefix: shop-, commonLabels: {team: x}, resources: [../base]}",
	})
	rendering := rendered(t, filepath.Join(root, "live"), render.Options{})
	g.Expect(origins(root, rendering)).To(Equal(files{"Service/mall/shop-a": "base/a.yaml", "ConfigMap/mall/shop-made": "base/kustomization.yaml"}))
	service := named(rendering, "Service/mall/shop-a")
	g.Expect(service.Object["spec"]).To(HaveKeyWithValue("selector", map[string]any{"app": "a", "team": "x"}))
	g.Expect(service.GetAnnotations()).To(BeEmpty())
}

func TestAKustomizationDownloadsNothing(t *testing.T) {
	url := forbidden(t)
	plugin := "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: '" + url + "/p.yaml'}"
	for _, line := range []string{
		"resources: ['URL/a.yaml']", "Resources: ['URL/a.yaml']", "bases: ['URL/team/repo//config?ref=v1']", "components: ['git::URL/team/repo']",
		"patches: [{path: 'URL/p.yaml'}]", "configMapGenerator: [{name: a, files: ['key=URL/f']}]", "openapi: {path: 'URL/s.json'}",
		"transformers: [plugin.yaml]", `transformers: ["` + plugin + `"]`,
	} {
		root := folder(t, files{
			"kustomization.yaml": "resources: [inner]", "inner/kustomization.yaml": strings.ReplaceAll(line, "URL", url), "inner/plugin.yaml": plugin,
		})
		NewWithT(t).Expect(render.Path(root, render.Options{})).Error().To(MatchError(MatchRegexp(`inner/\w+\.yaml: .* is remote`)), line)
	}
}

func TestAKustomizationRunsNoPlugin(t *testing.T) {
	g := NewWithT(t)
	for line, cause := range (files{"generators: [plugin.yaml]": "plugins disabled", "helmCharts: [{name: shop}]": "would run the helm program"}) {
		root := folder(t, files{
			"kustomization.yaml": line, "run.sh": "#!/bin/sh\ntouch \"$0.ran\"",
			"plugin.yaml": "apiVersion: example.test/v1\nkind: Maker\nmetadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: ./run.sh}'}}",
		})
		g.Expect(render.Path(root, render.Options{})).Error().To(MatchError(ContainSubstring(cause)))
		g.Expect(filepath.Join(root, "run.sh.ran")).NotTo(BeAnExistingFile())
	}
}

func TestManifestsInNestedFolders(t *testing.T) {
	g := NewWithT(t)
	tree := files{
		"a.yaml": configMap("a"), "README.md": "text", "rbac/deep/b.YML": configMap("b"), "rbac/again.yaml": configMap("a"),
		"examples/c.yaml": configMap("c"), ".github/ci.yaml": "on: push",
	}
	root := folder(t, tree)
	g.Expect(origins(root, rendered(t, root, render.Options{Namespace: "mall"}))).To(Equal(files{"ConfigMap/mall/a": "a.yaml", "ConfigMap/mall/b": "rbac/deep/b.YML"}))
	g.Expect(origins(root, rendered(t, root, render.Options{Flat: true}))).To(Equal(files{"ConfigMap/a": "a.yaml"}))
	for cause, more := range map[string]files{
		"z.yaml hold different versions of ConfigMap/a":           {"z.yaml": configMap("a") + "data: {a: b}"},
		"holds the kustomization":                                 {"config/kustomization.yaml": "resources: []"},
		"values.yaml: the document at line 1 is not a Kubernetes": {"rbac/values.yaml": "size: 1"},
	} {
		g.Expect(render.Path(folder(t, tree, more), render.Options{})).Error().To(MatchError(ContainSubstring(cause)))
	}
	g.Expect(render.Path(t.TempDir(), render.Options{})).Error().To(MatchError(ContainSubstring("holds no Kubernetes object")))
}
