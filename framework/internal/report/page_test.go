package report_test

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wireproof/wireproof/framework/internal/result"
)

var (
	tag        = regexp.MustCompile(`<style>[^<]*|<[^>]*>`)
	squareLink = regexp.MustCompile(`<a href="#([^"]*)" id="[^"]*:square"[^>]*>(.*?)</a>`)
)

func textOf(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(markup, " "))), " ")
}

func TestPageShowsAllThatARunHolds(t *testing.T) {
	wantInOrder(t, textOf(written(t, saying(t, ""))["index.html"]),
		"✕ Failed", "must-gather.tar.gz", "2 by a policy drop",
		"Why it did not pass", "the agent never became ready", "isolated by kueue-deny-all", "wireproof run --focus K-NET-6",
		"pods.yaml: line 3", "mended in the next release", "narrowed to the API server", "Hubble lost 3 events",
		"Who reached what", "api-server → manager", "expected open", "manager-1 on worker2", "kueue-webhook-service", "9443/TCP",
		"by a policy drop 2.5 ms ingress on worker2: POLICY_DENIED", "isolated by kueue-deny-all", "no policy allows it", "one replica is the leader", "STEP: probing",
		"Secret metrics-server-cert", "ab12cd34", "metrics.example.svc", "89 days left",
		"Kueue/cluster", "AllReplicasReady", "policy restored 3.5 s", "failed: install Cilium 30.0 s",
		"example.com/kueue-operator:dev sha256:1111", "sha256:2222", "Cilium v1.20.5", "CoreDNS", "nodes may reach ports", "allow.api-server")
}

var wideDrawing = regexp.MustCompile(`(?s)<svg class="wide".*?</svg>`)

func TestThePictureHasTheInstalledOpeningsAndAllFailures(t *testing.T) {
	run := stored(t, version2)
	later := probing(result.Failed, cell("api-server", "web", "8082/TCP", result.Open, result.Denied, result.PolicyDrop))
	later.Suite, later.Evidence.Openings = "shop", []result.Opening{
		{Party: "web", Direction: "egress", Peers: "only for a while", Ports: "1/TCP", Standing: result.Granted},
		{Party: "web", Direction: "egress", Peers: "anything", Ports: "every port", Standing: result.Excess, Proof: result.Computed},
	}
	run.Specs = append(run.Specs, changing(later))
	drawn := textOf(wideDrawing.FindString(written(t, run)["index.html"]))
	wantInOrder(t, drawn, "web", "✕ every port", "team=payments", "confirmed by a packet",
		"✕ 8082/TCP from api-server while K-NET-1 had changed the subject must be open, but is denied",
		"known issue △ 6060/TCP", "allowed ✓ 8443/TCP", "unjudged ○ 9443/TCP from the nodes the API server bridge",
		"✕ 5432/TCP to 10.20.0.0/16", "computed, not observed", "to anything while K-NET-1 had changed the subject no policy isolates it for egress")
	if strings.Contains(drawn, "only for a while") {
		t.Errorf("a later spec's policies are drawn: %s", drawn)
	}
}

func TestThePictureDrawsARuleAsItIsWritten(t *testing.T) {
	part := func(policy, wholePorts, ports, peers string, standing result.Standing) result.Opening {
		return result.Opening{
			Party: "web", Direction: "egress", Ports: ports, Peers: peers, Standing: standing,
			Whole: result.Traffic{Peers: "anyone", Ports: wholePorts}, Rule: &result.Rule{Policy: result.Object{Name: policy}},
		}
	}
	s := probing(result.Failed)
	s.Evidence.Openings = []result.Opening{
		part("api", "6443/TCP", "6443/TCP", "a sliver", result.Granted), part("api", "6443/TCP", "6443/TCP", "another sliver", result.Tolerated),
		part("wide", "every port", "53/UDP", "a sliver", result.Granted), part("wide", "every port", "every port but 53/UDP", "anyone but a sliver", result.Excess),
		part("grown", "1/TCP, 2/TCP", "1/TCP", "anyone", result.Granted), part("grown", "1/TCP, 2/TCP", "2/TCP", "anyone", result.Excess),
	}
	drawn := textOf(wideDrawing.FindString(written(t, runOf(s))["index.html"]))
	wantInOrder(t, drawn, "no check lists this direction", "✕ every port to anyone", "✕ 2/TCP", "✓ 1/TCP to anyone", "partly unjudged ○ 6443/TCP to anyone")
	if strings.Contains(drawn, "sliver") {
		t.Error(drawn)
	}
}

var anchorPattern = regexp.MustCompile(` id="([^"]*)"`)

func anchorsOf(page string) (anchors []string) {
	for _, match := range anchorPattern.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, match[1])
	}
	return anchors
}

func TestAnchorsOutliveOrderPodNamesAndOtherSpecs(t *testing.T) {
	run := stored(t, version2)
	before := anchorsOf(written(t, run)["index.html"])
	other := probing(result.Failed, cell("a", "b", "1/TCP", result.Closed, result.Allowed, result.Answer))
	other.Suite = "shop"
	evidence := run.Specs[0].Evidence
	slices.Reverse(evidence.Cells)
	slices.Reverse(evidence.Openings)
	for i := range evidence.Cells {
		evidence.Cells[i].To.Name = "shop/web-66b8d4c7f9-2kzlm"
	}
	run.Specs = append(run.Specs, other, other)
	slices.Reverse(run.Specs)
	after := anchorsOf(written(t, run)["index.html"])
	for _, anchor := range append(before, "C-NET-2", "shop.nodes.to.web", "shop.witness.to.web") {
		if !slices.Contains(after, anchor) {
			t.Errorf("%s is not among %v", anchor, after)
		}
	}
	if slices.Sort(after); len(slices.Compact(slices.Clone(after))) != len(after) {
		t.Errorf("an anchor is repeated: %v", after)
	}
}

func TestASurpriseIsInTheGridsFirstSquare(t *testing.T) {
	page := written(t, runOf(probing(result.Failed,
		cell("a", "b", "1/TCP", result.Closed, result.Denied, ""),
		cell("a", "c", "1/TCP", result.Closed, result.Denied, ""),
		cell("y", "z", "1/TCP", result.Closed, result.Allowed, ""),
	)))["index.html"]
	if first := textOf(squareLink.FindStringSubmatch(page)[2]); first != "✕ 1 allowed" {
		t.Errorf("the first square says %q", first)
	}
}

func TestSquaresSayInTextWhatHappened(t *testing.T) {
	to := func(port string, expected result.Expectation, verdict result.Verdict) result.Cell {
		return cell("a", "b", port, expected, verdict, "")
	}
	open, closed := to("8443/TCP", result.Open, result.Allowed), to("8443/TCP", result.Closed, result.Denied)
	leak := to("8081/TCP", result.Closed, result.Allowed)
	bridged, local, accepted := to("9443/TCP", result.Unjudged, ""), to("22/TCP", result.Unjudged, ""), leak
	bridged.Passes, local.Passes, local.Limit, accepted.Known = true, true, result.BeyondPolicy, "soon"
	itself := local
	itself.To.Name = itself.From.Name
	for name, test := range map[string]struct {
		specs []result.Spec
		want  []string
	}{
		"allowed":        {[]result.Spec{probing(result.Passed, open, open, to("53/UDP", result.Open, result.Allowed))}, []string{"53/UDP 8443"}},
		"denied":         {[]result.Spec{probing(result.Passed, closed)}, []string{"–"}},
		"unjudged":       {[]result.Spec{probing(result.Passed, to("1/TCP", result.Unjudged, ""))}, []string{"·"}},
		"open unjudged":  {[]result.Spec{probing(result.Passed, closed, bridged, local)}, []string{"○ 9443 ○ own node"}},
		"accepted cell":  {[]result.Spec{probing(result.Failed, accepted)}, []string{"△ 8081 allowed"}},
		"inconclusive":   {[]result.Spec{probing(result.Unproved, closed, to("1/TCP", result.Closed, result.Inconclusive))}, []string{"? 1"}},
		"surprise":       {[]result.Spec{probing(result.Failed, open, leak)}, []string{"✕ 8081 allowed 8443"}},
		"not listening":  {[]result.Spec{probing(result.Failed, to("1/TCP", result.Open, result.NotListening))}, []string{"✕ 1 not-listening"}},
		"known surprise": {[]result.Spec{knownForNow(probing(result.Failed, leak))}, []string{"△ 8081 allowed"}},
		"to itself":      {[]result.Spec{probing(result.Passed, open, itself)}, []string{"8443"}},
		"changed":        {[]result.Spec{changing(probing(result.Passed, closed)), probing(result.Passed, open)}, []string{"8443", "–"}},
		"specs differ":   {[]result.Spec{probing(result.Passed, open), probing(result.Passed, closed)}, []string{"~8443"}},
	} {
		t.Run(name, func(t *testing.T) {
			page := written(t, runOf(test.specs...))["index.html"]
			var got []string
			for _, match := range squareLink.FindAllStringSubmatch(page, -1) {
				got = append(got, textOf(match[2]))
				if n := strings.Count(page, `"evidence" id="`+match[1]+`"`); n != 1 {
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
	page := written(t, saying(t, text))["index.html"] + written(t, sayingInVersion2(t, text))["index.html"]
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

func TestPageStaysSmallWhenEveryCellHasItsOwnReason(t *testing.T) {
	s := sweep()
	s.Outcome = result.Failed
	for i := range s.Evidence.Cells {
		c := &s.Evidence.Cells[i]
		c.Expected, c.Reason = result.Open, "no rule admits "+c.Port+" from "+c.From.Name
	}
	page := written(t, runOf(s))["index.html"]
	if wantInOrder(t, page, "And 10 more cells, in report.json"); len(page) > 2e6 {
		t.Errorf("%d bytes", len(page))
	}
}
