package report_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestSummary(t *testing.T) {
	run := runOf(
		probing(result.Passed,
			cell("a", "b", "1/TCP", result.Closed, result.Denied, result.ConfirmedTimeout),
			cell("a", "b", "2/TCP", result.Closed, result.Denied, result.PolicyDrop),
			cell("a", "b", "3/TCP", result.Closed, result.Denied, result.PolicyDrop),
			cell("a", "b", "4/TCP", result.Open, result.Allowed, result.Answer)),
		spec("K-2", result.Required, result.Failed),
		spec("K-3", result.Advisory, result.Failed),
		knownForNow(spec("K-4", result.Required, result.Failed)),
		knownForNow(spec("K-5", result.Required, result.Passed)),
	)
	run.Bridge = "nodes may reach 9443"
	run.Steps = []result.Step{{Name: "clean up", Failure: "no engine"}}
	run.Overrides = []result.Override{{Suite: "kueue", Path: "allow.dns", Reason: "our resolver"}}
	want := `FAILED in 1 min 00 s: 1 step failed; 2 passed, 1 failed, 1 finding, 1 known issue
Tested: kueue, wireproof's own reference operator: 2 passed, 1 failed, 1 finding, 1 known issue
Platform: not known
Connections denied: 2 by a policy drop; 1 by a confirmed timeout
Known issues: accepted 1 check; not accepted: 2 checks

Failed steps (1): work before or after the checks
  ✕ clean up
    | no engine
Failed (1): each check says what should hold, and then what was seen
  ✕ K-2 holds
    | why K-2
    | more on K-2
    again: wireproof run --focus K-2
Stale known issues (1): accepted failures that are gone
  △ "K-5 holds" passes now: remove it from the known-issues file
Findings (1): advice, and then what goes against it; only --strict fails on these
  △ K-3 holds
    | why K-3
    | more on K-3
Known issues (1): failures that your known-issues file accepts
  △ K-4 holds
    | why K-4
    | more on K-4
    | known: soon
Overrides (1): parts of the contract that your known-issues file replaces
  ○ kueue allow.dns: our resolver

Not proved
  - wireproof added a policy, the bridge: nodes may reach 9443
Words: subject = the operator under test; contract = the file that says what must hold and what traffic is allowed
Reports: out (open index.html)
`
	if got := summary(run); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSummaryLeadsWithTheVerdict(t *testing.T) {
	pass := []result.Spec{inSuite("kueue")}
	for want, run := range map[string]result.Run{
		"PASSED in 2.0 s: 1 passed":                        {Specs: pass},
		"INCONCLUSIVE in 2.0 s: no operator was judged":    {},
		"INCONCLUSIVE in 2.0 s: interrupted; 1 passed":     {Specs: pass, Interrupted: true},
		"BAD INPUT in 2.0 s: 1 input unreadable; 1 passed": {Specs: pass, BadInput: []string{"a.yaml"}},
	} {
		run.Seconds = 2
		if got := summary(run); !strings.HasPrefix(got, want+"\n") {
			t.Errorf("want %q, got\n%s", want, got)
		}
	}
}

func TestSummaryKeepsACauseAtTheEndOfALongLine(t *testing.T) {
	run := runOf()
	run.Steps = []result.Step{{Name: "install", Failure: strings.Repeat("while waiting: ", 15) + "ImagePullBackOff"}}
	wantInOrder(t, summary(run), "ImagePullBackOff")
}

func TestTheCauseOfAFailedStepIsNeverCut(t *testing.T) {
	var causes []string
	for i := range 60 {
		causes = append(causes, fmt.Sprintf("example.test/module-%d@v1.0.0 is not served", i))
	}
	causes = append(causes, "pin a version that is")
	run := runOf(spec("K-1", result.Required, result.Failed))
	run.Steps = []result.Step{{Name: "resolve", Failure: strings.Join(causes, "\n")}, {Name: "clean up", Failure: "no engine"}}
	wantInOrder(t, summary(run), append(causes, "no engine", "K-1")...)
}

// beyondTheScreen is what a log has beside its 40 lines: the details of what was not proved, and the words.
var beyondTheScreen = regexp.MustCompile(`(?m)^(    · |Words: ).*\n(    \| .*\n)*`)

func linesOnScreen(summary string) int {
	return strings.Count(beyondTheScreen.ReplaceAllString(summary, ""), "\n")
}

func TestSummaryFitsOneScreenWhenAllIsRed(t *testing.T) {
	run := saying(t, strings.Repeat("long ", 10))
	for i := range 90 {
		s := spec(fmt.Sprint("K-", i), result.Required, []result.Outcome{result.Failed, result.Unproved}[i%2])
		s.Suite, s.Message = fmt.Sprint("suite-", i%30), strings.Repeat(strings.Repeat("word ", 50)+"\n", 3)
		run.Specs = append(run.Specs, s)
	}
	got := summary(run)
	if lines := linesOnScreen(got); lines > 40 {
		t.Errorf("%d lines:\n%s", lines, got)
	}
	for line := range strings.SplitSeq(got, "\n") {
		if utf8.RuneCountInString(line) > 120 {
			t.Errorf("too wide: %s", line)
		}
	}
	wantInOrder(t, got, "more suites", "Failed steps (1)", "Failed (46)", "again: wireproof run --focus K-NET-6", " more, in the report",
		"Bad input (1)", "Inconclusive (45)", "Known issues (1)", "Overrides (1)", "Notes (1)", "Reports: out")
}

func TestClusterTextCannotSteerTheTerminal(t *testing.T) {
	const text = "\x1b[2J\x1b[31m\r\a\u009b\u202e\n::error::x"
	got := summary(saying(t, text)) + summary(sayingInVersion2(t, text))
	if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("got %q", got)
	}
	for line := range strings.Lines(got) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Errorf("a CI runner would obey %q", line)
		}
	}
}
