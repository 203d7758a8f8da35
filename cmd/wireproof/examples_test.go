package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/semver"
)

type workflowFile struct {
	Jobs map[string]struct {
		Steps    []workflowStep
		With     map[string]string
		Strategy struct {
			Matrix struct{ Include []map[string]string }
		}
	}
}

// copiedExample is a team's repository with one of our examples in it, and the inputs that its workflow gives the action.
func copiedExample(t *testing.T, name string) (workspace string, inputs map[string]string) {
	workspace, inputs = t.TempDir(), map[string]string{}
	NewWithT(t).Expect(os.CopyFS(workspace+"/examples/"+name, os.DirFS("../../examples/"+name))).To(Succeed())
	steps := parsedFile[workflowFile](t, workspace+"/examples/"+name+"/workflow.yaml").Jobs["wireproof"].Steps
	for input, value := range steps[len(steps)-1].With {
		NewWithT(t).Expect(parsedFile[actionFile](t, "../../action.yml").Inputs).To(HaveKey(input))
		inputs[input], _ = value.(string)
	}
	return workspace, inputs
}

// unbuiltExample has the example's chart, and not its program.
func unbuiltExample(t *testing.T, name string) (workspace string, inputs map[string]string) {
	g := NewWithT(t)
	workspace, inputs = copiedExample(t, name)
	output, err := exec.CommandContext(t.Context(), "go", "-C", "../../examples/"+name, "mod", "download", "-json", "sigs.k8s.io/"+name).Output()
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	var downloaded struct{ Dir string }
	g.Expect(json.Unmarshal(output, &downloaded)).To(Succeed())
	g.Expect(os.Mkdir(workspace+"/bin", 0o700)).To(Succeed())
	g.Expect(os.Symlink(downloaded.Dir, workspace+"/bin/"+name+"-module")).To(Succeed())
	return workspace, inputs
}

func TestAnExamplesPoliciesAreThoseThatAreWrittenForIt(t *testing.T) {
	for contract, policies := range map[string]string{
		"jobset/contract.yaml":               "jobset/policies/networkpolicies.yaml",
		"jobset/contract-kustomization.yaml": "jobset/policies-kustomization.yaml",
		"metrics-server/contract.yaml":       "metrics-server/policies/networkpolicies.yaml",
	} {
		t.Run(contract, func(t *testing.T) {
			workspace, _ := unbuiltExample(t, filepath.Dir(contract))
			file := filepath.Join(workspace, "examples", contract)
			written := wireproof(t, "", "policies", "--contract", file)
			written.expect(t, 0)
			NewWithT(t).Expect(read(t, "../../examples/"+policies)).To(Equal(written.Output))
			audited := wireproof(t, "", "audit", "--contract", file, "--platform=eks")
			audited.expect(t, 0)
			audited.expectSpec(t, "C-NET-2", "passed", "")
		})
	}
}

const jobSetPolicies = "examples/jobset/policies/networkpolicies.yaml"

// widenJobSet makes the tutorial's stray dash, and returns the annotation that it should get.
func widenJobSet(t *testing.T, workspace string) OmegaMatcher {
	file := filepath.Join(workspace, jobSetPolicies)
	stray := regexp.MustCompile(`(?m)^ {10}(podSelector.*prometheus)`).ReplaceAllString(read(t, file), "        - $1")
	NewWithT(t).Expect(os.WriteFile(file, []byte(stray), 0o600)).To(Succeed())
	return And(HaveField("File", jobSetPolicies), HaveField("Line", lineOf(t, file, "- namespaceSelector")), HaveField("Text", ContainSubstring("grafana")))
}

func TestTheTutorialsStrayDashIsAnnotated(t *testing.T) {
	workspace, inputs := unbuiltExample(t, "jobset")
	atTheRule := widenJobSet(t, workspace)
	inputs["platforms"], inputs["args"] = "eks", "--focus JOBSET-2"
	ended := withThisCommand(t, workspace).step(t, "judge", inputs)
	ended.expectStatus(t, 1)
	NewWithT(t).Expect(ended.errors()).To(ContainElement(atTheRule))
}

func TestEachRowOfTheNightlyMatrixHasAnotherKubernetes(t *testing.T) {
	g, job := NewWithT(t), parsedFile[workflowFile](t, "../../.github/workflows/nightly.yaml").Jobs["e2e"]
	g.Expect(job.With["args"]).To(Equal("--node-image kindest/node:${{ matrix.kubernetes }}@${{ matrix.digest }}"))
	g.Expect(len(job.Strategy.Matrix.Include)).To(BeNumerically(">", 1))
	var seen []string
	for _, row := range job.Strategy.Matrix.Include {
		// The digest decides what is pulled, whatever the tag says.
		for _, mark := range []string{semver.MajorMinor(row["kubernetes"]), row["digest"]} {
			g.Expect(mark).NotTo(Or(BeEmpty(), BeElementOf(seen)))
			seen = append(seen, mark)
		}
	}
}
