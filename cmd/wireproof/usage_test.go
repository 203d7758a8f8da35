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
		"audit":                                      "accepts 1 arg",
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
	boutique := shared(t, "samples/onlineboutique_workloads/input")
	for _, each := range []struct{ from, port, says string }{
		{"checkoutservice", "7070/TCP", `^allowed by checkoutservice-netpol, egress rule \d+, peer 0, and by cartservice-netpol, ingress rule`},
		{"checkoutservice", "7070/UDP", `^denied on egress`},
		{"emailservice", "7070", `^denied .* on ingress: default/cartservice is isolated by .*cartservice-netpol`},
	} {
		ended := wireproof(t, "", "explain", boutique, "--from", "default/"+each.from, "--to", "default/cartservice", "--port", each.port)
		ended.expect(t, 0)
		NewWithT(t).Expect(ended.Output).To(MatchRegexp(each.says))
	}
	wireproof(t, "", "explain", boutique, "--from", "default/nobody", "--to", "default/cartservice", "--port", "1").expect(t, 2, `no pod or workload is named "default/nobody"`)
}
