package report_test

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

var (
	tag          = regexp.MustCompile(`<style>[^<]*|<[^>]*>`)
	squareButton = regexp.MustCompile(`<button popovertarget="([^"]*)" class[^>]*>(.*?)</button>`)
)

func textOf(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(markup, " "))), " ")
}

func TestPageShowsAllThatARunHolds(t *testing.T) {
	wantInOrder(t, textOf(written(t, saying(t, ""))["index.html"]),
		"✕ Failed", "must-gather.tar.gz", "2 by a policy drop",
		"the agent never became ready", "no policy allows it", "wireproof run --focus K-NET-6", "STEP: probing",
		"pods.yaml: line 3", "mended in the next release", "narrowed to the API server", "Hubble lost 3 events",
		"Who can reach what", "api-server → manager", "expected open", "manager-1 on worker2", "kueue-webhook-service", "9443/TCP",
		"by a policy drop 2.5 ms ingress on worker2: POLICY_DENIED", "isolated by kueue-deny-all",
		"Secret metrics-server-cert", "ab12cd34", "metrics.example.svc", "89 days left",
		"Kueue/cluster", "AllReplicasReady", "policy restored 3.5 s", "failed: install Cilium 30.0 s", "one replica is the leader",
		"example.com/kueue-operator:dev sha256:1111", "sha256:2222", "Cilium v1.20.5", "CoreDNS", "nodes may reach ports", "allow.api-server")
}

func TestASurpriseIsInTheGridsFirstSquare(t *testing.T) {
	page := written(t, runOf(probing(result.Missed,
		cell("a", "b", "1/TCP", result.Closed, result.Denied, ""),
		cell("a", "c", "1/TCP", result.Closed, result.Denied, ""),
		cell("y", "z", "1/TCP", result.Closed, result.Allowed, ""),
	)))["index.html"]
	if first := textOf(squareButton.FindStringSubmatch(page)[2]); first != "✕ 1 allowed" {
		t.Errorf("the first square says %q", first)
	}
}

func TestSquaresSayInTextWhatHappened(t *testing.T) {
	to := func(port string, expected result.Expectation, verdict result.Verdict) result.Cell {
		return cell("a", "b", port, expected, verdict, "")
	}
	open, closed := to("8443/TCP", result.Open, result.Allowed), to("8443/TCP", result.Closed, result.Denied)
	leak := to("8081/TCP", result.Closed, result.Allowed)
	for name, test := range map[string]struct {
		specs []result.Spec
		want  []string
	}{
		"allowed":        {[]result.Spec{probing(result.Passed, open, open, to("53/UDP", result.Open, result.Allowed))}, []string{"53/UDP 8443"}},
		"denied":         {[]result.Spec{probing(result.Passed, closed)}, []string{"–"}},
		"unjudged":       {[]result.Spec{probing(result.Passed, to("1/TCP", result.Unjudged, ""))}, []string{"○"}},
		"inconclusive":   {[]result.Spec{probing(result.Unproved, closed, to("1/TCP", result.Closed, result.Inconclusive))}, []string{"? 1"}},
		"surprise":       {[]result.Spec{probing(result.Missed, open, leak)}, []string{"✕ 8081 allowed 8443"}},
		"not listening":  {[]result.Spec{probing(result.Missed, to("1/TCP", result.Open, result.NotListening))}, []string{"✕ 1 not-listening"}},
		"known surprise": {[]result.Spec{knownForNow(probing(result.Missed, leak))}, []string{"△ 8081 allowed"}},
		"specs differ":   {[]result.Spec{probing(result.Passed, open), probing(result.Passed, closed)}, []string{"~8443", "8443", "–"}},
	} {
		t.Run(name, func(t *testing.T) {
			page := written(t, runOf(test.specs...))["index.html"]
			var got []string
			for _, match := range squareButton.FindAllStringSubmatch(page, -1) {
				got = append(got, textOf(match[2]))
				if n := strings.Count(page, `popover id="`+match[1]+`"`); n != 1 {
					t.Errorf("square %s opens %d tables of evidence", match[1], n)
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestComputedVerdictsAreMarked(t *testing.T) {
	page := written(t, runOf(probing(result.Passed, cell("a", "b", "1/TCP", result.Open, result.Allowed, result.Computed))))["index.html"]
	wantInOrder(t, page, "1 cell, <b>computed from policies", `class="good computed"`, "computed, not observed")
}

func TestCertificateExpiry(t *testing.T) {
	const day = 24 * time.Hour
	for want, valid := range map[string][2]time.Duration{
		"✕ expired": {-day, 0}, "✕ not yet valid": {day, 9 * day}, "△ under a day left": {0, day}, "✓ 1 day left": {0, 2 * day},
	} {
		s := inSuite("kueue")
		s.Evidence.Certificates = []result.Certificate{{NotBefore: started.Add(valid[0]), NotAfter: started.Add(valid[1])}}
		if text := textOf(written(t, runOf(s, s))["index.html"]); strings.Count(text, want) != 1 {
			t.Errorf("want %q once in %s", want, text)
		}
	}
}

func TestOverlappingStepsShareOneAxis(t *testing.T) {
	run := runOf()
	run.Steps = []result.Step{{Name: "second", Start: 15, Seconds: 45}, {Name: "first", Seconds: 30}}
	wantInOrder(t, written(t, run)["index.html"], ">first<", "margin-left:0%;width:50%", ">second<", "margin-left:25%;width:75%")
}

func TestClusterTextStaysTextInThePage(t *testing.T) {
	const text = `"><script src=x></script>`
	page := written(t, saying(t, text))["index.html"]
	if found := regexp.MustCompile(`<(script|link|img)|url\(|href="[^#]`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
	wantInOrder(t, textOf(page), text)
}

func TestPageStaysSmallWith5000Cells(t *testing.T) {
	page := written(t, runOf(sweep()))["index.html"]
	if ports := strings.Count(page, "/TCP"); ports != 5000 || len(page) > 200_000 {
		t.Errorf("%d cells in %d bytes", ports, len(page))
	}
}
