package dump

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
)

func deployment(namespace, name, more string) string {
	return fmt.Sprintf("---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s, namespace: %q}\n"+
		"spec: {template: {metadata: {labels: {app: %[1]s}}}, %[3]s}\n", name, namespace, more)
}

// fence is a policy for the pods of an app, or for all.
func fence(namespace, name, app, more string) string {
	selector := "{}"
	if app != "" {
		selector = "{matchLabels: {app: " + app + "}}"
	}
	return fmt.Sprintf("---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: %s, namespace: %q}\nspec: {podSelector: %s, %s}\n",
		name, namespace, selector, more)
}

func chartOf(folder, templates string) files {
	return files{folder + "/Chart.yaml": "{apiVersion: v2, name: " + filepath.Base(folder) + ", version: 1.0.0}", folder + "/templates/all.yaml": templates}
}

func (f files) with(more ...files) files {
	all := maps.Clone(f)
	for _, each := range more {
		maps.Copy(all, each)
	}
	return all
}

// contents gives each unit as its name and the names of its objects.
func contents(t *testing.T, in Input) (all []string) {
	t.Helper()
	units, err := in.Units()
	must(t, err)
	for _, unit := range units {
		var names []string
		for ref := range unit.all() {
			names = append(names, ref.name)
		}
		slices.Sort(names)
		if len(unit.Unreadable())+len(unit.Gaps()) > 0 {
			t.Errorf("%s: unreadable %q, gaps %v", unit.Name, unit.Unreadable(), unit.Gaps())
		}
		all = append(all, strings.ReplaceAll(unit.Name, in.Path, "TOP")+": "+strings.Join(names, " "))
	}
	return all
}

func TestWhatIsJudgedTogether(t *testing.T) {
	web, db := deployment("shop", "web", ""), deployment("shop", "db", "")
	overlays := files{
		"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": web,
		"overlays/prod/kustomization.yaml": "resources: [../../base]",
		"overlays/test/kustomization.yaml": "{namePrefix: t-, resources: [../../base]}",
	}
	twoCharts := chartOf("a", deployment("", "a", "")+fence("", "a-all", "", "")).with(chartOf("b", deployment("", "b", "")))
	const base = "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: shop.v0}, spec: {install: {spec: {}}}}"
	for name, c := range map[string]struct {
		input files
		want  []string
	}{
		"overlays, each with the policies beside them": {
			overlays.with(files{"policies/gate.yaml": fence("shop", "gate", "", ""), "policies/prod/more.yaml": fence("shop", "more", "", "")}),
			[]string{"overlays/prod: gate more web", "overlays/test: gate t-web"},
		},
		"environments keep their own policies": {
			files{"dev/app/web.yaml": web, "prod/app/web.yaml": web, "prod/policies/gate.yaml": fence("shop", "gate", "web", "")},
			[]string{"dev/app/: web", "prod/app/: gate web"},
		},
		"releases": {
			files{"v1.yaml": web, "v2.yaml": deployment("shop", "web", "replicas: 2") + db, "gate.yaml": fence("shop", "gate", "web", "")},
			[]string{"v1.yaml: gate web", "v2.yaml: db gate web"},
		},
		"two versions of a policy": {
			files{"web.yaml": web, "lax.yaml": fence("shop", "gate", "web", "ingress: [{}]"), "strict.yaml": fence("shop", "gate", "web", "")},
			[]string{"./: gate web", "strict.yaml: gate web"},
		},
		"folders that repeat nothing": {files{"a/web.yaml": web, "b/db.yaml": deployment("store", "db", "")}, []string{"a/: db web"}},
		"charts":                      {twoCharts, []string{"a: a a-all", "b: b"}},
		"a policy for all pods goes with each chart": {
			twoCharts.with(files{"all.yaml": fence("", "all", "", "")}), []string{"a: a a-all all", "b: all b"},
		},
		"a chart that protects the pods of another": {
			twoCharts.with(files{"a/templates/b.yaml": fence("", "of-b", "b", "")}), []string{"a: a a-all b of-b"},
		},
		"kustomizations in one namespace": {
			files{
				"web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": web,
				"db/kustomization.yaml": "resources: [a.yaml]", "db/a.yaml": db + fence("shop", "all", "", ""),
				"far/kustomization.yaml": "resources: [a.yaml]", "far/a.yaml": deployment("far", "far", ""),
			},
			[]string{"db: all db web", "far: far"},
		},
		"Kubebuilder's layout": {
			files{
				"config/manager/kustomization.yaml": "resources: [a.yaml]", "config/manager/a.yaml": web,
				"config/off/kustomization.yaml": "resources: [a.yaml]", "config/off/a.yaml": fence("shop", "off", "", ""),
				"config/default/kustomization.yaml":   "resources: [../manager]",
				"config/small/kustomization.yaml":     "{resources: [../default], nameSuffix: -s}",
				"config/manifests/kustomization.yaml": "resources: [../default, base.yaml]", "config/manifests/base.yaml": base,
			},
			[]string{"config/default: web", "config/small: web-s"},
		},
		"an overlay that lacks a patch leaves its base": {
			files{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": web, "db.yaml": db,
				"local/kustomization.yaml": "{resources: [../base], patches: [{path: generated.yaml}]}"},
			[]string{"./: db web"},
		},
		"the base of a bundle": {files{"a.yaml": web, "base/shop.clusterserviceversion.yaml": base}, []string{"./: shop.v0 web"}},
		"a dependency by its path": {
			chartOf("lib", "").with(chartOf("app", `{{ include "web" . }}`), files{
				"lib/Chart.yaml":       "{apiVersion: v2, name: lib, version: 1.0.0, type: library}",
				"lib/templates/_a.tpl": `{{ define "web" }}` + web + "{{ end }}",
				"app/Chart.yaml":       "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]}",
			}),
			[]string{"app: web"},
		},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(contents(t, Input{Path: c.input.folder(t)})).To(Equal(c.want)) })
	}
	parties := []types.NamespacedName{{Namespace: "shop", Name: "a"}, {Namespace: "shop", Name: "b"}}
	NewWithT(t).Expect(contents(t, Input{Path: twoCharts.folder(t), Namespace: "shop", Together: parties})).To(ConsistOf("a: a a-all b"))
}

func TestReadTakesUnitsForOneClusterOnlyIfTheyCanBe(t *testing.T) {
	g := NewWithT(t)
	apart := files{"a/kustomization.yaml": "resources: [a.yaml]", "a/a.yaml": pod("x", "a"), "b/kustomization.yaml": "resources: [b.yaml]", "b/b.yaml": pod("y", "b")}
	g.Expect(podNames(t, readPath(t, apart.folder(t)))).To(Equal("x/a y/b"))
	variants := apart.with(files{"c/kustomization.yaml": "resources: [c.yaml]", "c/c.yaml": pod("x", "a") + "---\n" + pod("x", "c")}).folder(t)
	_, err := Read(variants, nil)
	g.Expect(err).To(MatchError(ContainSubstring("a, b, c; choose one with --unit")))
	one, err := Input{Path: variants, Unit: "c"}.Read()
	must(t, err)
	g.Expect(podNames(t, one)).To(Equal("x/a x/c"))
}

func TestWhatIsLeftOut(t *testing.T) {
	g := NewWithT(t)
	repository := files{
		"go.mod": "", "deploy/a.yaml": pod("x", "a"), "apps/docs/b.yaml": pod("x", "b"), "envs/test/c.yaml": pod("x", "c"), ".k8s/d.yaml": pod("x", "d"),
		"docs/e.yaml": pod("x", "e"), "pkg/_testdata/f.yaml": "kind: Pod\n\t:", "examples/g.yaml": fence("x", "g", "", ""), ".github/h.yaml": pod("x", "h"),
		"reports/wireproof.sarif": "", "reports/wireproof-must-gather/i.yaml": pod("x", "i"),
	}
	folder := repository.folder(t)
	for _, path := range []string{folder, repository.archive(t, ".tgz"), repository.archive(t, ".zip")} {
		d := readPath(t, path)
		g.Expect(podNames(t, d)).To(Equal("x/a x/b x/c x/d"))
		g.Expect(notesOf(d)).To(And(ContainSubstring("left out 4 files"), ContainSubstring("policies in examples/g.yaml")))
		g.Expect(d.Unreadable()).To(BeEmpty())
	}
	named, err := Input{Path: folder, MorePaths: []string{filepath.Join(folder, "docs"), filepath.Join(folder, "deploy")}, Exclude: []string{"docs", "envs/*", "d.y*ml", "none"}}.Read()
	must(t, err)
	g.Expect(podNames(t, named)).To(Equal("x/a x/e"))
	g.Expect(notesOf(named)).To(And(ContainSubstring("left out 3 files for --exclude"), ContainSubstring("--exclude none matches nothing")))

	captured := func(namespace, name string) string { return pod(namespace, name) + "  uid: u\n" }
	dumped := files{"README.md": "", "shop/a.yaml": captured("shop", "a"), "again/a.yaml": captured("shop", "a"), "test/b.yaml": captured("test", "b")}
	g.Expect(contents(t, Input{Path: dumped.folder(t)})).To(ConsistOf("TOP: a b"))
	g.Expect(podNames(t, readPath(t, files{"test/b.yaml": captured("test", "b")}.folder(t)))).To(Equal("test/b"))
}

func TestOnlyWhatMayBeAPolicyOrAManifestChangesTheStatusOfARepository(t *testing.T) {
	const needsHost = `{{ required "give a host" .Values.host }}`
	dependsOn := func(dependency string) files {
		return chartOf("c", deployment("", "c", "")).with(files{"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [" + dependency + "]}"})
	}
	templated := deployment("x", "b", "replicas: {{ .Replicas }}")
	for name, c := range map[string]struct {
		more files
		want string
	}{
		"JSON with comments":             {files{"tasks.json": "{\n// build\n\"group\": {\"kind\": \"build\"}, \"a\": \"\\d\",\n\"metadata\": }"}, ""},
		"another tool's template":        {files{"release.yaml": "name: {{ .Name }}\n{{ end }}\nitems: ["}, ""},
		"data too large to parse":        {files{"data.json": `{"metadata": "` + strings.Repeat("a", 17<<20) + `"}`}, ""},
		"a broken manifest":              {files{"b/b.yaml": "apiVersion: v1\nkind: Pod\n\tname: b"}, "unreadable"},
		"a broken policy with no kind":   {files{"b/b.yaml": "spec:\n  podSelector: {"}, "unreadable"},
		"a template of a workload":       {files{"b/b.yaml": templated}, ""},
		"one beside a policy":            {files{"b/b.yaml": templated, "b/gate.yaml": fence("x", "gate", "b", "")}, "gap"},
		"a template of a policy":         {files{"b/b.yaml": fence("x", "gate", "{{ .App }}", "")}, "gap"},
		"jsonnet":                        {files{"b.jsonnet": "{}"}, ""},
		"jsonnet with a policy":          {files{"b.libsonnet": "networkPolicy.new()"}, "gap"},
		"a chart that needs values":      {chartOf("c", needsHost), ""},
		"one with a policy":              {chartOf("c", needsHost+"\n"+fence("", "gate", "", "")), "gap"},
		"one with a packed dependency":   {chartOf("c", needsHost).with(files{"c/charts/db-1.0.0.tgz": ""}), "gap"},
		"a dependency that is not there": {dependsOn("{name: db, version: 1.0.0}"), "gap"},
		"one for CRDs":                   {dependsOn("{name: api, version: 1.0.0, condition: crds.install}"), ""},
		"a remote base":                  {files{"k/kustomization.yaml": "resources: [https://example.invalid/base]"}, "gap"},
		"a policy for a chart's pods":    {chartOf("c", deployment("", "c", "")).with(files{"p/gate.yaml": fence("shop", "gate", "c", "")}), "gap"},
	} {
		t.Run(name, func(t *testing.T) {
			units, err := Input{Path: c.more.with(files{"go.mod": "", "deploy/a.yaml": pod("x", "a")}).folder(t)}.Units()
			must(t, err)
			got := ""
			for _, unit := range units {
				if len(unit.Unreadable()) > 0 {
					got = "unreadable"
				} else if len(unit.Gaps()) > 0 && got == "" {
					got = "gap"
				}
			}
			NewWithT(t).Expect(got).To(Equal(c.want), "%q %v", units[0].Unreadable(), units[0].Gaps())
		})
	}
}

func TestARenderersErrorNamesTheFileAsItIsOpened(t *testing.T) {
	t.Chdir(files{"deploy/web/kustomization.yaml": "resources: [https://example.invalid/base]"}.folder(t))
	NewWithT(t).Expect(readPath(t, "deploy").Unreadable()).To(ConsistOf(ContainSubstring(" deploy/web/kustomization.yaml: resources")))
}

func TestTheDumpsOfOneClusterAreOneUnit(t *testing.T) {
	capture := func(day, name string) string {
		return oneFile(t, "a.yaml", pod("x", "a")+"  creationTimestamp: '2026-01-"+day+"T00:00:00Z'\n---\n"+pod("x", name)+"  uid: u\n")
	}
	g := NewWithT(t)
	g.Expect(contents(t, Input{Path: capture("01", "b"), MorePaths: []string{capture("01", "c")}})).To(ConsistOf("TOP: a b c"))
	g.Expect(contents(t, Input{Path: capture("01", "b"), MorePaths: []string{capture("02", "c")}})).To(HaveLen(2))
}

func TestAnOperatorCompletesItsAssets(t *testing.T) {
	const api = "---\n{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: to-%s}, spec: {service: {name: s, namespace: %[1]s}}}\n"
	assets := fmt.Sprintf(api, "x") + fmt.Sprintf(api, "upstream") + "---\n{apiVersion: v1, kind: Service, metadata: {name: s, namespace: x}}"
	folder := files{"go.mod": "", "deploy/a.yaml": pod("x", "a"), "bindata/b.yaml": assets + "\n---\n" + pod("x", "b")}.folder(t)
	g := NewWithT(t)
	g.Expect(contents(t, Input{Path: folder})).To(ConsistOf("bindata/: a b s to-x"))
	g.Expect(podNames(t, readPath(t, folder).WithoutAssets())).To(Equal("x/a"))
}

func TestAPolicyThatWouldOpenAPartyIsJudgedWithItOrIsAGap(t *testing.T) {
	web, deny, open := deployment("shop", "web", ""), fence("shop", "deny", "", ""), fence("shop", "open", "", "ingress: [{}]")
	redis := deployment("shop", "redis", "")
	built := func(folder, objects string) files {
		return files{folder + "/kustomization.yaml": "resources: [a.yaml]", folder + "/a.yaml": objects}
	}
	needsValues := chartOf("c", `{{ required "give a host" .Values.host }}`).with(files{"c/values.yaml": "extraObjects: [{kind: NetworkPolicy}]"})
	for name, input := range map[string]files{
		"in another chart":            chartOf("web", web+deny).with(chartOf("other", deployment("shop", "other", "")+open)),
		"beside a copy of a policy":   {"shop/app/a.yaml": web, "shop/policies/a.yaml": deny, "platform/a.yaml": deny + open},
		"beside a copy of a workload": {"web/a.yaml": web + redis + deny, "cart/a.yaml": deployment("shop", "cart", "") + redis + open},
		"in tools, with a README":     {"README.md": "", "web/a.yaml": web + deny, "tools/a.yaml": open},
		"in the tools of a project":   {"Makefile": "", "web/a.yaml": web + deny, "tools/a.yaml": open},
		"in a chart's values":         needsValues.with(files{"web/a.yaml": web + deny}),
		"beside default and manager":  built("default", web+deny).with(built("manager", redis), built("policies", open)),
	} {
		units, err := Input{Path: input.folder(t), Together: []types.NamespacedName{{Namespace: "shop", Name: "web"}}}.Units()
		must(t, err)
		isSeen := slices.ContainsFunc(units, func(unit Unit) bool {
			has := map[string]bool{}
			for ref := range unit.all() {
				has[ref.name] = true
			}
			return has["web"] && (has["open"] || len(unit.Gaps()) > 0)
		})
		NewWithT(t).Expect(isSeen).To(BeTrue(), name)
	}
}

func TestAFolderThatIsNamedForItsNamespaceIsRead(t *testing.T) {
	exported := files{"shop/a.yaml": pod("shop", "a"), "test/b.yaml": pod("test", "b"), "examples/c.yaml": pod("shop", "c")}
	NewWithT(t).Expect(podNames(t, readPath(t, exported.folder(t)))).To(Equal("shop/a test/b"))
}
