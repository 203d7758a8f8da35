package main

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// The kiln may ask only kube-dns's pods, which is not enough on gke. The values say who may call it.
var kilnFiles = map[string]string{
	"chart/Chart.yaml":  "{apiVersion: v2, name: kiln, version: 1.0.0}",
	"chart/values.yaml": "port: 80",
	"chart/templates/kiln.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: kiln, namespace: yard}
spec:
  selector: {matchLabels: {app: kiln}}
  template:
    metadata: {labels: {app: kiln}}
    spec:
      containers:
        - name: kiln
          image: example.test/kiln
          ports:
            - containerPort: {{ .Values.port }}
`,
	"chart/templates/egress.yaml": `apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: egress, namespace: yard}
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
      to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
          podSelector: {matchLabels: {k8s-app: kube-dns}}
`,
	"in, out/ingress.yaml": `apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: ingress}
spec:
  podSelector: {}
  ingress:
    - ports: [{port: fire}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: town}}
          podSelector: {matchLabels: {app: potter}}
`,
	"contract.yaml": `version: 3
name: kiln
platforms: [eks]
install:
  manifests: [chart, "in, out"]
  namespace: yard
  values: {port: 1200}
  images: {kiln: ./unbuilt}
parties:
  kiln: {deployment: yard/kiln, restricted: true}
  potter: {standIn: {namespace: town, labels: {app: potter}}}
allow:
  firing: {id: KILN-1, from: [potter], to: [kiln], ports: [1200]}
  lookups: {from: [kiln], to: [dns]}
`,
}

func kilnRunner(t *testing.T, changes map[string]string) runner {
	// No test here may find a kept cluster.
	t.Setenv("WIREPROOF_CACHE", t.TempDir())
	g, workspace, files := NewWithT(t), t.TempDir(), maps.Clone(kilnFiles)
	files["chart/templates/kiln.yaml"] += "              name: fire\n"
	maps.Copy(files, changes)
	for name, content := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(workspace, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(workspace, name), []byte(content), 0o600)).To(Succeed())
	}
	return withThisCommand(t, workspace)
}

func TestTheActionAuditsAChartOnEachPlatformAndEndsWithTheWorst(t *testing.T) {
	g, r := NewWithT(t), kilnRunner(t, nil)
	ended := r.step(t, "judge", map[string]string{"chart": "chart", "platforms": "kubernetes, gke\neks gke"})
	ended.expectStatus(t, 1, ended.outputs["artifact"], "Computed from the manifests")
	g.Expect(ended.summary).To(MatchRegexp(`(?s)\| kubernetes \| . Passed .*\| gke \| . Failed .*\| eks \| . Passed [^\n]*\n\n.*\n# gke\n.*\n# eks\n`))
	g.Expect(ended.commands).To(ConsistOf(And(
		HaveField("Name", "error"), HaveField("Title", "wireproof on gke: Failed"), HaveField("File", HavePrefix("chart/templates/")))))
	ended.reported(t, "gke").expectSpec(t, "G-ADV-9", "missed", "")
	ended.reported(t, "eks").expectSpec(t, "G-ADV-9", "passed", "")

	lenient := r.step(t, "judge", map[string]string{"chart": "chart", "platforms": "gke", "args": "--strict=false --focus 'G-ADV-9|no such'"})
	lenient.expectStatus(t, 0, "Passed")
	g.Expect(lenient.commands).To(ConsistOf(HaveField("Name", "warning")))
	g.Expect(lenient.outputs["artifact"]).To(And(MatchRegexp(`^wireproof-check-\w+$`), Not(Equal(ended.outputs["artifact"]))))
}

func TestTheActionComputesFromWhatAContractInstalls(t *testing.T) {
	const policy = "in, out/ingress.yaml"
	g, inputs := NewWithT(t), map[string]string{"contract": "contract.yaml", "platforms": "eks aks"}
	ended := kilnRunner(t, nil).step(t, "judge", inputs)
	ended.expectStatus(t, 0)
	ended.reported(t, "aks").expectSpec(t, "KILN-1", "passed", "")
	g.Expect(ended.errors()).To(BeEmpty())

	wide := kilnRunner(t, map[string]string{policy: kilnFiles[policy] + "        - namespaceSelector: {}\n"})
	ended = wide.step(t, "judge", inputs)
	ended.expectStatus(t, 1, "again: wireproof audit --focus")
	g.Expect(ended.errors()).To(ContainElement(And(HaveField("Title", "wireproof on eks and aks: Failed"), HaveField("File", policy), HaveField("Line", "11"))))
}

func TestAllThatAContractMayInstallIsComputed(t *testing.T) {
	const allowAll = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: all, namespace: yard}, spec: {podSelector: {}, ingress: [{}]}}"
	inputs := map[string]string{"contract": "contract.yaml", "platforms": "eks"}
	asResource := strings.Replace(kilnFiles["contract.yaml"], "install:\n", "install:\n  resources: ["+allowAll+"]\n", 1)
	kilnRunner(t, map[string]string{"contract.yaml": asResource}).step(t, "judge", inputs).expectStatus(t, 1)

	onlyWith := func(api, template string) string {
		return `{{ if .Capabilities.APIVersions.Has "` + api + `" }}` + "\n" + template + "\n{{ end }}"
	}
	r := kilnRunner(t, map[string]string{
		"chart/templates/all.yaml": onlyWith("glaze.test/v1", allowAll),
		// Our own cluster has this API, so nothing is left open.
		"chart/templates/egress.yaml": onlyWith("monitoring.coreos.com/v1", kilnFiles["chart/templates/egress.yaml"]),
	})
	r.step(t, "judge", inputs).expectStatus(t, 3, "the policies of templates/all.yaml`")
	for args, status := range map[string]int{"--api-versions=": 0, "--api-versions=glaze.test/v1": 1} {
		inputs["args"] = args
		r.step(t, "judge", inputs).expectStatus(t, status)
	}
}

func TestTheActionFailsOnAPlatformThatTheContractDoesNotList(t *testing.T) {
	ended := kilnRunner(t, nil).step(t, "judge", map[string]string{"contract": "contract.yaml", "platforms": "hypershift eks"})
	ended.expectStatus(t, 1)
	NewWithT(t).Expect(ended.errors()).To(HaveEach(HaveField("Title", "wireproof on hypershift: Failed")))
}

func TestAGoodPlatformDoesNotHideOneThatWasNotJudged(t *testing.T) {
	// Only a run needs the image, and it looks for that before it starts a cluster.
	ended := kilnRunner(t, nil).step(t, "judge", map[string]string{"contract": "contract.yaml", "platforms": "k3s eks", "args": "--name none"})
	ended.expectStatus(t, 2, "Bad input | Not at all", "unbuilt")
	ended.reported(t, "eks").expectSpec(t, "KILN-1", "passed", "")
	NewWithT(t).Expect(ended.errors()).To(ConsistOf(HaveField("Title", "wireproof on k3s: Bad input")))
}

func TestTheActionIsInconclusiveOnAChartWithAGap(t *testing.T) {
	lacking := "{apiVersion: v2, name: kiln, version: 1.0.0, dependencies: [{name: glaze, version: 1.0.0}]}"
	ended := kilnRunner(t, map[string]string{"chart/Chart.yaml": lacking}).step(t, "judge", map[string]string{"chart": "chart"})
	ended.expectStatus(t, 3, "Inconclusive")
	ended.reported(t, "").expectSpec(t, "G-ADV-9", "passed", "")
	NewWithT(t).Expect(ended.commands).To(ConsistOf(HaveField("Text", ContainSubstring("glaze"))))
}

func TestTheActionSaysWhatIsWrongWithItsInputs(t *testing.T) {
	r := kilnRunner(t, map[string]string{"bare.yaml": strings.Replace(kilnFiles["contract.yaml"], `manifests: [chart, "in, out"]`, "", 1)})
	for says, inputs := range map[string]map[string]string{
		`give the input "contract" or "chart"`:      {"platforms": "eks"},
		`"gek"`:                                     {"chart": "chart", "platforms": "eks gek"},
		"nowhere.yaml":                              {"contract": "nowhere.yaml"},
		"read --help":                               {"chart": "--help"},
		"a quote is not closed":                     {"chart": "chart", "args": "--focus 'G"},
		"unknown flag: --stirct":                    {"chart": "chart", "args": "--stirct"},
		`"other" is not a flag`:                     {"chart": "chart", "args": "other"},
		`use the input "platforms"`:                 {"chart": "chart", "args": "--platform eks"},
		"--keep is not a flag of `wireproof audit`": {"chart": "chart", "args": "--keep"},
		"--values needs a path":                     {"contract": "contract.yaml", "platforms": "eks", "args": "--values chart/values.yaml"},
		"installs manifests of its own":             {"contract": "contract.yaml", "chart": "chart"},
		"one cluster":                               {"contract": "contract.yaml", "platforms": "gke eks", "args": "--kubeconfig absent"},
		"bare.yaml installs no manifests":           {"contract": "bare.yaml", "platforms": "eks"},
	} {
		t.Run(says, func(t *testing.T) {
			ended := r.step(t, "judge", inputs)
			ended.expectStatus(t, 2, says)
			NewWithT(t).Expect(ended.errors()).To(ConsistOf(HaveField("Text", ContainSubstring(says))))
		})
	}
}

func TestTextStaysTextInTheAction(t *testing.T) {
	const text = "$(touch made) `touch made` \"; touch made; \" ##[group]%0A\n::add-mask::a\r::group::\nstatus=0"
	r := kilnRunner(t, map[string]string{"odd/" + text + ".yaml": strings.Replace(kilnFiles["chart/templates/egress.yaml"], "UDP", "udp", 1)})
	for _, inputs := range []map[string]string{{"contract": text}, {"chart": text}, {"chart": "odd"}, {"chart": "chart", "args": "'--" + text + "'"}} {
		g, ended := NewWithT(t), r.step(t, "judge", inputs)
		ended.expectStatus(t, 2)
		g.Expect(ended.commands).To(HaveEach(And(HaveField("Name", BeElementOf("error", "warning")), HaveField("Title", HavePrefix("wireproof: ")))))
		g.Expect(ended.commands).To(ContainElement(HaveField("Text", ContainSubstring("##[group]%0A"))))
		g.Expect(filepath.Join(r.workspace, "made")).NotTo(BeAnExistingFile())
	}
}

func TestTheActionPassesOnEveryInputAndOutputAndPutsNoneInAScript(t *testing.T) {
	g, action := NewWithT(t), parsedFile[actionFile](t, "../../action.yml")
	passed := map[string]bool{}
	for _, step := range action.Runs.Steps {
		g.Expect(step.Run).NotTo(ContainSubstring("${{"))
		for name, value := range step.Env {
			if input := inputExpression.FindStringSubmatch(value); input != nil {
				passed[input[1]] = strings.Contains(step.Run, "--"+input[1]+`="$`+name+`"`)
			}
		}
	}
	for name := range action.Inputs {
		g.Expect(passed).To(HaveKeyWithValue(name, true))
	}
	written := kilnRunner(t, nil).step(t, "judge", nil).outputs
	g.Expect(written).To(HaveLen(len(action.Outputs)))
	for name := range written {
		g.Expect(action.Outputs[name].Value).To(HavePrefix("${{ steps.judge.outputs." + name + " "))
	}
}
