package report_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/report/page"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func pageOf(t *testing.T, run result.Run) string {
	t.Helper()
	content, err := page.Render(overview.Of(run))
	must(t, err)
	return string(content)
}

func drawnIn(page string) string {
	return textOf(strings.Join(wideDrawing.FindAllString(page, -1), " "))
}

func ruleOf(policy string) *result.Rule {
	return &result.Rule{Policy: result.Object{Kind: "NetworkPolicy", Name: policy}}
}

func opening(direction, peers, ports string, standing result.Standing, policy string) result.Opening {
	return result.Opening{
		Party: "web", Direction: direction, Peers: peers, Ports: ports, Whole: result.Traffic{Peers: peers, Ports: ports},
		Standing: standing, Rule: ruleOf(policy), Proof: result.Computed,
	}
}

func listing(outcome result.Outcome, openings ...result.Opening) result.Spec {
	s := probing(outcome)
	s.Evidence.Openings = openings
	return s
}

// generatedSpec has one piece of evidence, on a port of its own. It says whether a probe was sent.
func generatedSpec(random *rand.Rand, port string) (s result.Spec, isProbed bool) {
	peer, direction := fmt.Sprint("peer-", random.IntN(3)), []string{"ingress", "egress"}[random.IntN(2)]
	probe := cell(peer, "web", port, result.Closed, result.Denied, result.Answer)
	if direction == "egress" {
		probe.From, probe.To = probe.To, probe.From
	}
	open := opening(direction, peer, port, result.Granted, "policy-"+port)
	s = probing(result.Passed)
	kind := random.IntN(12)
	switch kind {
	case 0:
		s.Outcome, probe.Verdict = result.Failed, result.Allowed
	case 1:
		s.Outcome, probe.Expected = result.Failed, result.Open
	case 2:
		s.Outcome, probe.Verdict = result.Unproved, result.Inconclusive
	case 3:
		s.Outcome, s.Limit, probe.Verdict, probe.Known = result.Skipped, result.Accepted, result.Inconclusive, "soon"
	case 4:
		probe.Expected, probe.Verdict = result.Open, result.Allowed
	case 6:
		s.Outcome, open.Standing = result.Failed, result.Excess
	case 7:
		s.Outcome, open.Standing, open.Witness, probe.Verdict = result.Failed, result.Excess, &probe, result.Allowed
	case 8:
		s.Outcome, open.Standing, open.Witness = result.Unproved, result.Undecided, &probe
	}
	if kind < 6 {
		s.Evidence.Cells = []result.Cell{probe}
	} else {
		s.Evidence.Openings = []result.Opening{open}
	}
	s.Name += " on " + port
	switch excuse := random.IntN(4); {
	case s.Outcome != result.Failed:
	case excuse == 0:
		s.Known = "soon"
	case excuse == 1:
		s.Level = result.Advisory
		if kind < 6 {
			s.Evidence.Findings = []result.Finding{{Message: "ill-advised"}}
		}
	}
	if random.IntN(3) == 0 {
		s = changing(s)
	}
	return s, kind < 6 || open.Witness != nil
}

var markedPorts = regexp.MustCompile(`([✕?△✓]) ((?:\d{4}(?:/TCP)?,? ?)+)`)

// marksOf returns the marks under which a text has a port.
func marksOf(text, port string) (marks string) {
	for _, match := range markedPorts.FindAllStringSubmatch(text, -1) {
		if strings.Contains(match[2], port) {
			marks += match[1]
		}
	}
	return marks
}

// What a port must show comes from the exit status of a run that has only its spec.
func TestThePictureAndTheGridAgreeWithTheVerdict(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(29, 1)), map[string]int{}
	for round := range 300 {
		base := listing(result.Passed, opening("ingress", "anyone", "1/TCP", result.Granted, "base"))
		run, isProbed := runOf(base), map[string]bool{}
		run.Strict = random.IntN(3) == 0
		// A square names no more than three ports under one mark.
		for i := range 1 + random.IntN(3) {
			s, probed := generatedSpec(random, fmt.Sprint(8000+i, "/TCP"))
			run.Specs, isProbed[fmt.Sprint(8000+i)] = append(run.Specs, s), probed
		}
		specs := slices.Clone(run.Specs[1:])
		random.Shuffle(len(run.Specs), func(i, j int) { run.Specs[i], run.Specs[j] = run.Specs[j], run.Specs[i] })
		content := pageOf(t, run)
		drawn, squares := drawnIn(content), ""
		for _, match := range squareLink.FindAllStringSubmatch(content, -1) {
			squares += textOf(strings.ReplaceAll(match[2], "</span>", " | ")) + " | "
		}
		for i, s := range specs {
			port, alone := fmt.Sprint(8000+i), run
			alone.Specs = []result.Spec{base, s}
			inGrid := map[int]string{result.StatusFailed: "✕", result.StatusInconclusive: "?"}[alone.Status()]
			if inGrid == "" && s.Outcome != result.Passed {
				inGrid = "△"
			}
			inPicture := inGrid
			if inGrid == "" && len(s.Evidence.Openings) > 0 && !s.ChangesSubject() {
				inPicture = "✓"
			}
			if !isProbed[port] {
				inGrid = ""
			}
			seen[inPicture]++
			if marksOf(drawn, port) != inPicture || marksOf(squares, port) != inGrid {
				t.Fatalf("round %d: want %s as %q in the picture and %q in the grid\n%s\n%s\n%+v", round, port, inPicture, inGrid, drawn, squares, s)
			}
		}
	}
	if len(seen) != 5 {
		t.Errorf("not every kind of mark was generated: %v", seen)
	}
}

func TestASubjectThatWasOnlyListedAfterAChangeIsNotDrawn(t *testing.T) {
	changed := changing(listing(result.Passed, opening("egress", "the database", "5432/TCP", result.Granted, "narrow")))
	if drawn := drawnIn(pageOf(t, runOf(changed))); drawn != "" {
		t.Error(drawn)
	}
}

func TestReplicasAreDrawnAsOne(t *testing.T) {
	for standing, outcome := range map[result.Standing]result.Outcome{result.Tolerated: result.Passed, result.Excess: result.Failed} {
		s := listing(outcome)
		for _, node := range []string{"worker", "worker2"} {
			one := opening("ingress", "any node other than "+node, "9443/TCP", standing, "nodes")
			one.PeersAnywhere = "any node other than *"
			s.Evidence.Openings = append(s.Evidence.Openings, one)
		}
		if drawn := drawnIn(pageOf(t, runOf(s))); strings.Count(drawn, "any node other than the pod's own") != 1 || strings.Contains(drawn, "worker") {
			t.Error(drawn)
		}
	}
}

func TestWhatAnAdvisoryObjectsToLooksTheSameEverywhere(t *testing.T) {
	wide := opening("egress", "anyone", "6443/TCP", result.Tolerated, "api")
	wide.Reason = "left to an advisory"
	sweep := listing(result.Passed, wide)
	for _, target := range []string{"a", "b", "c"} {
		left := cell("web", target, "6443/TCP", result.Unjudged, "", "")
		left.Passes, left.Rule = true, ruleOf("api")
		sweep.Evidence.Cells = append(sweep.Evidence.Cells, left)
	}
	sweep.Evidence.Cells[2].Rule = ruleOf("another")
	advisory, sample := spec("K-ADV-3", result.Advisory, result.Failed), cell("web", "a", "6443/TCP", result.Closed, result.Allowed, result.Answer)
	sample.Rule = ruleOf("api")
	advisory.Evidence = result.Evidence{Cells: []result.Cell{sample}, Findings: []result.Finding{{Message: "open to all"}}}
	for mark, strict := range map[string]bool{"△": false, "✕": true} {
		run := runOf(sweep, advisory)
		run.Strict = strict
		content := pageOf(t, run)
		var got []string
		for _, match := range squareLink.FindAllStringSubmatch(content, -1) {
			got = append(got, textOf(match[2]))
		}
		if want := []string{mark + " 6443", mark + " 6443", "○ 6443"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		drawn := drawnIn(content)
		if wantInOrder(t, drawn, mark+" 6443/TCP to anyone", "K-ADV-3"); strings.Count(drawn, "6443") != 1 {
			t.Error(drawn)
		}
	}
}

func TestARuleThatTheBridgeStandsBesideHasNoTick(t *testing.T) {
	run := runOf(listing(result.Passed,
		opening("ingress", "the API server's pods", "9443/TCP", result.Granted, "webhook"),
		opening("ingress", "monitoring", "443/TCP", result.Granted, "metrics"),
		opening("ingress", "any node", "8082/TCP, 9443/TCP", result.Tolerated, result.BridgePolicy)))
	run.Bridge = "It admits the nodes, because the policies drop them."
	_, card, _ := strings.Cut(pageOf(t, run), `class="card picture"`)
	wantInOrder(t, drawnIn(card), "bridged △ 9443/TCP", "no proof that the real API server gets in",
		"✓ 443/TCP", "our bridge ○ 8082/TCP, 9443/TCP")
	wantInOrder(t, card, run.Bridge, "As a table")
}

func TestAFailedProofSaysWhy(t *testing.T) {
	call := cell("web", "db", "5432/TCP", result.Closed, result.Denied, result.PolicyDrop)
	call.Drop = &result.Drop{Direction: "egress"}
	s := spec("P-RUN-3", result.Required, result.Failed)
	s.Evidence.Failures = []result.Failure{{Message: "dropped", Dropped: []result.Cell{call}, Add: "allow:\n  db: {}", Output: "FAIL <b>TestShop"}}
	content := pageOf(t, runOf(s))
	wantInOrder(t, content, "Why it did not pass", "<pre>allow:\n  db: {}</pre>", "<pre>FAIL &lt;b&gt;TestShop</pre>", "What can pass")
	wantInOrder(t, drawnIn(content), "✕ 5432/TCP to db this call was made, and the policies dropped it")
}
