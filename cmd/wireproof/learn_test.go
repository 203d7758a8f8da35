package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAContractThatIsDraftedFromADumpDescribesIt(t *testing.T) {
	g, dump, file := NewWithT(t), kueueUnder(t, read(t, specifiedPolicies)), filepath.Join(t.TempDir(), "contract.yaml")
	wireproof(t, "", "learn", "--dump", dump, "--output", file).expect(t, 0)
	drafted := read(t, file)
	g.Expect(drafted).To(ContainSubstring("DOES NOT CHECK"))
	wireproof(t, "", "audit", dump, "--contract", file, "--focus=C-NET-").expect(t, 0)
	wider := kueueUnder(t, strings.ReplaceAll(read(t, specifiedPolicies), "port: 6443}", "port: 6443, endPort: 6444}"))
	wireproof(t, "", "audit", wider, "--contract", file, "--focus=C-NET-").expectSpec(t, "C-NET-2", "missed", "6444")

	wireproof(t, "", "learn", "--dump", wider, "--output", file).expect(t, 2, "--force replaces a file")
	g.Expect(read(t, file)).To(Equal(drafted))
}

func TestTheFlagsOfLearnAndPoliciesAreChecked(t *testing.T) {
	// A check that is missing must find no kept cluster to use.
	t.Setenv("WIREPROOF_CACHE", t.TempDir())
	const coreDNS = "../../examples/coredns/"
	for says, args := range map[string][]string{
		"put -- before the command":  {"learn", "--manifests", coreDNS + "deploy", "true"},
		"executable file not found":  {"learn", "--manifests", coreDNS + "deploy", "--", "no-such-program"},
		"is not NAME=IMAGE":          {"learn", "--manifests", coreDNS + "deploy", "--image=manager"},
		`did you mean "deploy"`:      {"learn", "--manifests", coreDNS + "deplyo"},
		"there is no folder":         {"learn", "--manifests", coreDNS + "deploy", "--output=absent/contract.yaml"},
		"learning needs Hubble":      {"learn", "--manifests", coreDNS + "deploy", "--platform=k3s"},
		"names its own DNS":          {"policies", "--suite=kueue", "--platform=gke"},
		"--keep needs --prove":       {"policies", "--suite=kueue", "--keep"},
		"cannot prove policies for":  {"policies", "--contract", coreDNS + "contract.yaml", "--prove", "--plugin=ovn-kubernetes"},
		"nothing shows the selector": {"policies", "--suite=kueue"},
	} {
		wireproof(t, "", args...).expect(t, 2, says)
	}
}

func TestPlatformReplacesTheListThatPoliciesAreWrittenFor(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "contract.yaml")
	g.Expect(os.WriteFile(file, []byte(`{version: 3, name: shop, platforms: [kubernetes, k3s, gke],
  parties: {web: {deployment: shop/web, selector: {matchLabels: {app: web}}, restricted: true}}, allow: {watch: {from: [web], to: [api-server]}}}`), 0o600)).To(Succeed())
	wireproof(t, "", "policies", "--contract", file).expect(t, 0, "for kubernetes, k3s and gke.", "Only computed", "port: 6443", "port: 443")
	wireproof(t, "", "policies", "--contract", file, "--plugin=cilium").expect(t, 0, "for Cilium on kubernetes and gke.")
	ended := wireproof(t, "", "policies", "--contract", file, "--platform=eks")
	ended.expect(t, 0, "for eks.", "port: 443")
	g.Expect(ended.Output).NotTo(ContainSubstring("6443"))
}
