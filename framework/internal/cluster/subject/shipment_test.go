package subject

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

const shopDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: main
          image: registry.test:5000/team/shop:latest
          imagePullPolicy: Never
          command: [/shop]
          args: ["--till=registry.test/team/till:1", "--url=http://team/till:80", "--name=till"]
          env: [{name: TILL, value: "registry.test/team/till@sha256:00"}, {name: NAME, value: till}]
        - {name: proxy, image: registry.test/other/workshop:1}
`

// chosen checks a contract with the given install, beside some files.
func chosen(t *testing.T, version, install string, files map[string]string) (*Suite, error) {
	g, dir := NewWithT(t), t.TempDir()
	text := "version: " + version + "\nname: shop\nparties: {web: {deployment: shop/web, restricted: true}, outside: {outside: true}}\ninstall:\n  " + install
	files["c.yaml"] = text
	for name, content := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)).To(Succeed())
	}
	parsed, err := contract.Parse("c.yaml", []byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	suite := &Suite{Contract: parsed, File: filepath.Join(dir, "c.yaml")}
	if err := suite.ChooseOwn(dir, Choice{}); err != nil {
		return nil, err
	}
	return suite, suite.Check()
}

func filled(t *testing.T, suite *Suite, published map[string]string) Prepared {
	prepared := Prepared{Choice: suite.Choice, Published: published}
	NewWithT(t).Expect(prepared.fill(suite.Choice.checked, suite.Contract)).To(Succeed())
	return prepared
}

func described(objects kube.Objects) (names []string) {
	for _, object := range objects {
		names = append(names, kube.Describe(object))
	}
	return names
}

func TestImagesAreReplacedWhereTheyAreRunOrPassedOn(t *testing.T) {
	g := NewWithT(t)
	suite, err := chosen(t, "2", "manifests: [web.yaml]\n  images: {shop: ./shop, team/till: registry.test/mine:2}", map[string]string{"web.yaml": shopDeployment, "shop": ""})
	g.Expect(err).NotTo(HaveOccurred())
	prepared := filled(t, suite, map[string]string{"shop /shop": "own/shop@sha256:1", "team/till": "own/till@sha256:2"})
	want := strings.NewReplacer("{name: web}", "{name: web, namespace: shop}", "registry.test:5000/team/shop:latest", "own/shop@sha256:1", "Never", "IfNotPresent",
		"registry.test/team/till:1", "own/till@sha256:2", "registry.test/team/till@sha256:00", "own/till@sha256:2").Replace(shopDeployment)
	g.Expect(yaml.Marshal(prepared.Manifests[0])).To(MatchYAML(want))
	g.Expect(described(prepared.Namespaces())).To(ConsistOf("Namespace/shop"))
}

func TestAMistakeInInstallShowsWithoutACluster(t *testing.T) {
	for install, says := range map[string]string{
		"manifests: [web.yml]":                                        `install.manifests\[0\]: .* did you mean "web.yaml"`,
		"manifests: [web.yaml]\n  operator: shop/wbe":                 `c.yaml:5: .* no Deployment shop/wbe, .* did you mean "shop/web"`,
		"manifests: [web.yaml]\n  images: {shpo: a.test/b}":           `c.yaml:6: install.images.shpo: .* no such image; did you mean "shop"`,
		"manifests: [two.yaml]\n  images: {shop: a.test/b}":           `this fits registry.test/other/shop and registry.test:5000/team/shop`,
		"manifests: [web.yaml]\n  values: {a: b}":                     `are for a Helm chart`,
		"manifests: [issuer.yaml]":                                    `install.certManager: must be true, since .*issuer.yaml holds Issuer/shop/own`,
		"manifests: [web.yaml]\n  upgradeFrom: {manifests: [c.yaml]}": `c.yaml:6: install.upgradeFrom.manifests: .* not a Kubernetes object`,
	} {
		_, err := chosen(t, "2", install, map[string]string{
			"web.yaml": shopDeployment, "two.yaml": strings.Replace(shopDeployment, "workshop", "shop", 1),
			"issuer.yaml": "apiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: own}",
		})
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp(says)), install)
	}
}

func TestAVersionOneContractInstallsWhatItDid(t *testing.T) {
	for version, want := range map[string][]string{"1": {"Deployment/default/web"}, "2": {"Deployment/shop/web", "Deployment/shop/more"}} {
		suite, err := chosen(t, version, "manifests: [deploy]", map[string]string{
			"deploy/web.yaml": shopDeployment, "deploy/inner/more.yaml": strings.Replace(shopDeployment, "web", "more", 1),
		})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(described(filled(t, suite, nil).Manifests)).To(ConsistOf(want))
	}
}

func TestASuitesProcessGetsHooksInOrderAndServiceCertificates(t *testing.T) {
	g := NewWithT(t)
	hook := func(name, weight string) string {
		return "apiVersion: batch/v1\nkind: Job\nmetadata: {name: " + name + ", annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: '" + weight + "'}}"
	}
	suite, err := chosen(t, "2", "manifests: [chart]", map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "chart/templates/a.yaml": hook("a", "10"), "chart/templates/b.yaml": hook("b", "9"),
		"chart/templates/c.yaml": `
apiVersion: v1
kind: Service
metadata: {name: web, annotations: {service.beta.openshift.io/serving-cert-secret-name: web-tls}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: web, annotations: {service.beta.openshift.io/inject-cabundle: "true"}}
webhooks: [{clientConfig: {service: {name: web}}}]`,
	})
	g.Expect(err).NotTo(HaveOccurred())
	sent, err := json.Marshal(filled(t, suite, nil))
	g.Expect(err).NotTo(HaveOccurred())
	var got Prepared
	g.Expect(json.Unmarshal(sent, &got)).To(Succeed())
	g.Expect(described(got.Hooks)).To(Equal([]string{"Job/shop/b", "Job/shop/a"}))
	g.Expect(described(got.Manifests)).To(ContainElement("Secret/shop/web-tls"))
	g.Expect(got.Manifests[1].Object["webhooks"]).To(ConsistOf(HaveKeyWithValue("clientConfig", HaveKey("caBundle"))))
}
