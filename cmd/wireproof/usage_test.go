package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestBadUsageEndsWithStatusTwoAndTheCause(t *testing.T) {
	for line, says := range map[string]string{
		"jump":                                       `unknown command "jump"`,
		"list --colour":                              "unknown flag: --colour",
		"list --focus K-NOPE-1":                      "no spec is selected",
		"list --label-filter &&":                     "is not a label expression",
		"list --contract nowhere.yaml":               "nowhere.yaml",
		"list --known-issues main.go":                "main.go: ",
		"audit":                                      "give a path to audit",
		"audit nowhere":                              "nowhere",
		"audit . --suite nope":                       `there is no suite "nope"`,
		"audit . --suite environment":                "no spec is selected",
		"audit . --suite kueue --focus M-NET-1":      "no spec is selected",
		"explain . --from a/b --to a/c":              `cannot find "a/b"`,
		"explain . --from a/b --to a/c --port 0":     `"0" is not a port`,
		"explain . --from nobody --to a/c --port 80": `cannot find "nobody"`,
	} {
		t.Run(line, func(t *testing.T) { wireproof(t, "", strings.Fields(line)...).expect(t, 2, says) })
	}
}

func TestAnImageFlagReplacesOnlyTheContractsImage(t *testing.T) {
	file := edited(t, example, `\.\./\.\./bin/coredns`, "./unbuilt") + "/contract.yaml"
	wireproof(t, "", "list", "--contract", file).expect(t, 2, ": install.image: ", "unbuilt")
	// A focus that selects nothing is refused after the subject is chosen, so no cluster starts.
	wireproof(t, "", "up", "--contract", file, "--operator-image", "example.test/coredns:1", "--focus", "NONE-1").expect(t, 2, "no spec is selected")
}

func TestExplainStartsWithItsVerdict(t *testing.T) {
	const cartMayCall = `---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: road, namespace: mill},
 spec: {podSelector: {matchLabels: {app: cart}}, policyTypes: [Egress], egress: [{to: [{podSelector: {}}], ports: [{port: 81}, {port: 82}]}]}}`
	for port, says := range map[string]string{
		"81/TCP": `^allowed by road, egress rule 0, peer 0, and by gate, ingress rule 0`,
		"81/UDP": `^denied on egress`,
		"82":     `^denied on ingress: mill/stone is isolated by gate`,
	} {
		ended := wireproof(t, mill+cartMayCall, "explain", "-", "--from", "mill/cart", "--to", "mill/stone", "--port", port)
		ended.expect(t, 0)
		NewWithT(t).Expect(ended.Output).To(MatchRegexp(says))
	}
	wireproof(t, mill, "explain", "-", "--from", "mill/nobody", "--to", "mill/stone").expect(t, 2, `no pod or workload is named "mill/nobody"`)
}

func TestEveryCommandThatWaitsTakesATimeoutScale(t *testing.T) {
	for _, command := range []string{"run", "up", "down", "learn", "policies"} {
		wireproof(t, "", command, "--timeout-scale", "0.5").expect(t, 2, "not a number from 1 to 100")
	}
}

func TestTheFlagsOfAnExistingClusterAreChecked(t *testing.T) {
	for says, args := range map[string][]string{
		"--dry-run needs --kubeconfig":    {"run", "--dry-run"},
		"--namespaces needs --kubeconfig": {"down", "--namespaces=shop"},
		"no file is named":                {"down", "--kubeconfig=", "--namespaces=shop"},
		"none is named":                   {"down", "--kubeconfig=file", "--namespaces="},
		`"Shop" is not the name`:          {"down", "--kubeconfig=file", "--namespaces=bank,Shop"},
		"--deadline: 1s is not from 30s":  {"run", "--kubeconfig=file", "--agent-image=agent", "--deadline=1s"},
		"--context needs --kubeconfig":    {"down", "--context=staging"},
		"--context: none is named":        {"down", "--kubeconfig=file", "--context="},
		`"key" is not NAMESPACE/NAME`:     {"run", "--kubeconfig=file", "--agent-image=agent", "--agent-pull-secret=key"},
		"no such file":                    {"down", "--kubeconfig=absent"},
	} {
		// A check that is missing must find no kept cluster to use.
		t.Setenv("WIREPROOF_CACHE", t.TempDir())
		wireproof(t, "", args...).expect(t, 2, says)
	}
}
