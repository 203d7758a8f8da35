package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/result"
)

var longBridge = strings.Repeat("It admits the nodes, because the policies drop them. ", 7) + "So this is no evidence."

func withAllToSay() result.Run {
	closed := cell("a", "b", "443/TCP", result.Open, result.Denied, result.PolicyDrop)
	run := runOf(spec("K-1", result.Required, result.Failed), probing(result.Failed, closed), spec("K-2", result.Required, result.Skipped))
	run.Versions = map[string]string{"engine": "docker", "kubernetes": "v1.34.3", "cilium": "1.20.5"}
	run.Platform, run.Bridge, run.Caveats, run.Imitations = "gke", longBridge, []string{"the run kept to shop"}, []string{"DNS is CoreDNS"}
	run.Platforms = []result.Platform{
		{Suite: "kueue", ID: "gke", Fate: result.Breaks, ByPacket: true, Here: &result.Here{Caveat: "its layout"}},
		{Suite: "kueue", ID: "eks", Fate: result.Breaks},
		{Suite: "kueue", ID: "aks", Fate: result.Holds},
	}
	return run
}

var (
	whatWasTested = []string{
		"kueue, wireproof's own reference operator: 2 failed, 1 skipped", "laid out as gke, Kubernetes v1.34.3, network plugin Cilium 1.20.5",
	}
	worstCause = []string{
		"Failed (2)", "K-NET-1 holds", "ns/a -> ns/b 443/TCP", "have the policies admit this connection", "wireproof run --focus K-NET-1",
	}
	notProved = []string{
		"Not proved", longBridge, "the run kept to shop", "on gke the run had only its layout", "the policies of kueue break on eks; hold on aks",
		"1 check skipped", "1 part of the cluster only imitated", "the file that says what must hold",
	}
	allToSay = slices.Concat(whatWasTested, worstCause, notProved)
)

// plainText undoes the terminal's wrapping and Markdown's spans.
func plainText(text string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("\n    |", "", "`", "").Replace(text)), " ")
}

// firstScreens returns each as plain text.
func firstScreens(t *testing.T, run result.Run) map[string]string {
	t.Helper()
	files := written(t, run)
	header, _, _ := strings.Cut(files["index.html"], "</header>")
	top := regexp.MustCompile(`(?s)^.*?\nWords: [^\n]*`).FindString(files["summary.md"])
	return map[string]string{"terminal": plainText(summary(run)), "summary.md": plainText(top), "page": textOf(header)}
}

func TestEachFirstScreenIsWhole(t *testing.T) {
	for name, text := range firstScreens(t, withAllToSay()) {
		t.Run(name, func(t *testing.T) {
			for _, parts := range [][]string{whatWasTested, worstCause, notProved, {"1 check skipped", "K-2 holds: why K-2", "DNS is CoreDNS"}} {
				wantInOrder(t, text, parts...)
			}
		})
	}
}

func TestTheFirstScreenSaysWhatKindOfRunItWas(t *testing.T) {
	audit, existing, proof := runOf(inSuite("kueue")), runOf(inSuite("kueue")), runOf(spec("P-RUN-1", result.Required, result.Passed))
	audit.Dump, audit.Platform, audit.Plugin = "deploy/", "openshift", "OVN-Kubernetes"
	existing.Platform, existing.Plugin, existing.Interrupted = "aks", "Calico", true
	existing.Subjects[0] = result.Subject{Suite: "kueue", Name: "installed", Image: "example.test/op:1"}
	skipped := spec("C-1", result.Required, result.Skipped)
	skipped.Suite = "maas"
	for _, test := range []struct {
		run  result.Run
		want []string
	}{
		{audit, []string{"deploy/", "no cluster; computed for openshift, network plugin OVN-Kubernetes", "No packet was sent"}},
		{existing, []string{"the operator found on the cluster example.test/op:1", "aks, network plugin Calico", "The run was interrupted"}},
		{runOf(inSuite("kueue"), skipped), []string{"1 check skipped", "C-1 holds (for maas)"}},
		{proof, []string{"under the policies that wireproof wrote"}},
		{runOf(spec("K-1", result.Required, result.Unproved)), []string{"neither a pass nor a failure", "why K-1", "1 check inconclusive"}},
	} {
		for _, text := range firstScreens(t, test.run) {
			wantInOrder(t, text, test.want...)
		}
	}
}

func TestAnIDHasItsSentenceBesideIt(t *testing.T) {
	run := runOf(leaking("K-90", leakBy("extra", 1)), leaking("K-91", leakBy("extra", 2)), knownForNow(spec("K-92", result.Required, result.Passed)))
	for i := range 90 {
		level := []result.Level{result.Required, result.Advisory}[i%2]
		s := spec(fmt.Sprint("K-", i), level, []result.Outcome{result.Failed, result.Unproved, result.Skipped}[i%3])
		s.Message = "why"
		run.Specs = append(run.Specs, s)
	}
	texts := firstScreens(t, run)
	texts["all of summary.md"] = written(t, run)["summary.md"]
	explained := regexp.MustCompile(`K-\d+ holds|--focus K-\d+`)
	for name, text := range texts {
		if bare := regexp.MustCompile(`K-\d+.{0,20}`).FindString(explained.ReplaceAllString(text, "")); bare != "" || !explained.MatchString(text) {
			t.Errorf("%s has %q:\n%s", name, bare, text)
		}
	}
}

func TestTheFirstScreenExplainsEachWordOfOursThatItUses(t *testing.T) {
	ours := regexp.MustCompile(`(?i)\b(cell|opening|unjudged|spec|party|subject|contract|dump|witness|canary|stand-in)(e?s)?\b`)
	skipping := runOf(probing(result.Passed))
	for _, limit := range []result.Limit{result.NotCollected, result.NotApplicable, result.NoListener, result.PeersPolicy, result.AbsentParty} {
		skipping.Specs[0].Evidence.Cells = append(skipping.Specs[0].Evidence.Cells, result.Cell{Expected: result.Unjudged, Limit: limit})
	}
	for _, run := range []result.Run{withAllToSay(), skipping, stored(t, version1), stored(t, version2)} {
		for name, text := range firstScreens(t, run) {
			for _, word := range ours.FindAllStringSubmatch(text, -1) {
				if !regexp.MustCompile(strings.ToLower(word[1]) + ` [=:] `).MatchString(text) {
					t.Errorf("%s does not explain %q:\n%s", name, word[0], text)
				}
			}
		}
	}
}
