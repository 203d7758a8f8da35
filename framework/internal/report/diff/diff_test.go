package diff_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/report/diff"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func read(t *testing.T, name string) result.Run {
	t.Helper()
	run, err := report.Read("../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// sample is a red run: a change must show even where the outcome of its spec stays.
func sample(t *testing.T) result.Run {
	t.Helper()
	run := read(t, "report-v2.json")
	run.Specs = append(run.Specs, result.Spec{Suite: "shop", ID: "C-TLS-1", Name: "C-TLS-1 serves", Level: result.Required, Outcome: result.Passed})
	run.Specs[3].Evidence.Certificates = []result.Certificate{{
		Source: "shop/web-7c9d8f6b5-x4vp2 8443/TCP", DNSNames: []string{"a", "b"}, NotBefore: run.Started, NotAfter: run.Started.Add(48 * time.Hour), Fingerprint: "1",
	}}
	return run
}

func TestEachKindOfChange(t *testing.T) {
	traffic := func(run *result.Run) *result.Evidence { return &run.Specs[0].Evidence }
	certificate := func(run *result.Run) *result.Certificate { return &run.Specs[3].Evidence.Certificates[0] }
	for want, change := range map[string]func(*result.Run){
		"✕ shop: nodes -> web on 22/TCP": func(r *result.Run) { traffic(r).Cells[3].Verdict = result.Allowed },
		"○ shop: nodes -> web on 22/TCP": func(r *result.Run) {
			traffic(r).Cells[3].Expected, traffic(r).Cells[3].Verdict = result.Open, result.Allowed
		},
		"Paths that closed (1)\n  ○ shop: prometheus -> web on 8081/TCP": func(r *result.Run) { traffic(r).Cells[1].Verdict = result.Denied },
		"Paths that closed (1)\n  ✕ shop: prometheus -> web on 8443/TCP": func(r *result.Run) {
			replica := traffic(r).Cells[0]
			replica.Verdict = result.Denied
			traffic(r).Cells = append(traffic(r).Cells, replica)
		},
		"✕ shop: prometheus -> web on 7/TCP, by new": func(r *result.Run) {
			traffic(r).Cells[1].Port, traffic(r).Cells[1].Rule.Policy.Name = "7/TCP", "new"
		},
		"✕ shop: excess: 5432/TCP, from web, to 0.0.0.0/0 (allowed by database, egress rule 0, peer 0); computed, not observed; was excess: 5432": func(r *result.Run) {
			traffic(r).Openings[4].Peers = "0.0.0.0/0"
		},
		"✕ shop: excess: 8443/TCP": func(r *result.Run) { traffic(r).Openings[0].Standing = result.Excess },
		"✕ shop: opened, excess: 25/TCP": func(r *result.Run) {
			traffic(r).Openings = append(traffic(r).Openings, result.Opening{Ports: "25/TCP", Standing: result.Excess})
		},
		"○ shop: known issue: 6061/TCP":               func(r *result.Run) { traffic(r).Openings[3].Ports = "6061/TCP" },
		"○ shop: closed, was excess: 5432/TCP":        func(r *result.Run) { traffic(r).Openings = traffic(r).Openings[:4] },
		"✕ C-TLS-1 serves: passed -> failed":          func(r *result.Run) { r.Specs[3].Outcome = result.Failed },
		"✕ C-TLS-1 serves: passed -> inconclusive":    func(r *result.Run) { r.Specs[3].Outcome = result.Unproved },
		"✕ C-TLS-1 serves: passed -> skipped":         func(r *result.Run) { r.Specs[3].Outcome = result.Skipped },
		"○ C-TLS-1 serves: passed -> known issue":     func(r *result.Run) { r.Specs[3].Outcome, r.Specs[3].Known = result.Failed, "soon" },
		"✕ C-TLS-1 serves: passed -> gone":            func(r *result.Run) { r.Specs = r.Specs[:3] },
		"○ C-NET-2 denies all else: failed -> passed": func(r *result.Run) { r.Specs[0].Outcome = result.Passed },
		"○ C-LIFE-1 restores a deleted policy: new":   func(r *result.Run) { r.Specs = append(r.Specs, r.Specs[2]) },
		"✕ G-ADV-1, new: another": func(r *result.Run) {
			r.Specs[1].Evidence.Findings = append(r.Specs[1].Evidence.Findings, result.Finding{Message: "another"})
		},
		`✕ the step "clean up" failed`:                 func(r *result.Run) { r.Steps = []result.Step{{Name: "clean up", Failure: "no engine"}} },
		"○ shop/web-* 8443/TCP: names: a, b -> a":      func(r *result.Run) { certificate(r).DNSNames = []string{"a"} },
		"○ shop/web-* 8443/TCP: lifetime: 2 days -> 1": func(r *result.Run) { certificate(r).NotAfter = r.Started.Add(24 * time.Hour) },
		"○ issued again":                               func(r *result.Run) { certificate(r).Fingerprint = "2" },
		"○ shop image: none -> shop:2 sha256:2":        func(r *result.Run) { r.Subjects[0].Image, r.Subjects[0].Digest = "shop:2", "sha256:2" },
	} {
		after := sample(t)
		change(&after)
		got := diff.Compare(sample(t), after)
		if regressions, _ := got.Count(); !strings.Contains(got.Text(), want) || (regressions > 0) != strings.Contains(want, "✕") {
			t.Errorf("want %q, got\n%s", want, got.Text())
		}
	}
}

func TestPodsWitnessesOrderAndTimingsAreNoDifference(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	generated := func(length int) (text string) {
		const alphabet = "bcdfghjklmnpqrstvwxz2456789" // Kubernetes's own.
		for range length {
			text += string(alphabet[random.IntN(len(alphabet))])
		}
		return text
	}
	vary := func() result.Run {
		run, pod := sample(t), "shop/web-"+generated(8+random.IntN(3))+"-"+generated(5)
		run.Seconds, run.Strict = random.Float64(), random.IntN(2) == 0
		e := &run.Specs[0].Evidence
		witness, swept := *e.Openings[2].Witness, e.Cells[1]
		witness.Port, swept.Port, e.Cells[5].Port = fmt.Sprint(random.IntN(99), "/TCP"), fmt.Sprint(random.IntN(99), "/TCP"), fmt.Sprint(21+random.IntN(2), "/TCP")
		e.Cells = append(e.Cells, witness, swept)
		for i := range e.Cells {
			e.Cells[i].To.Name, e.Cells[i].To.Node, e.Cells[i].Millis = pod, "node-"+generated(3), random.Float64()
		}
		e.Cells[0].From.Node = "worker-" + generated(2)
		e.Openings[1].Peers, e.Openings[1].Whole = generated(9), result.Traffic{Peers: "any node other than " + e.Cells[0].From.Node, Ports: "9443/TCP"}
		e.Openings[1].PeersAnywhere = "any node other than *"
		e.Openings[0].Rule.Policy.Name = generated(4)
		run.Specs[3].Evidence.Certificates[0].Source, run.Specs[3].Name = pod+" 8443/TCP", "C-TLS-1 "+generated(4)
		run.Specs[1].Evidence.Findings[0].Message += " such as " + pod
		waited := time.Duration(random.IntN(200_000)) * time.Millisecond
		run.Specs[1].Evidence.Findings = append(run.Specs[1].Evidence.Findings, result.Finding{
			Message: fmt.Sprintf("%s was silent for %s, at 10.0.0.%d\n  dropped on %s", pod, waited, random.IntN(256), e.Cells[0].To.Node),
		})
		random.Shuffle(len(e.Cells), func(i, j int) { e.Cells[i], e.Cells[j] = e.Cells[j], e.Cells[i] })
		slices.Reverse(run.Specs[random.IntN(4):])
		return run
	}
	for range 100 {
		if got := diff.Compare(vary(), vary()).Text(); got != "No difference\n" {
			t.Fatal(got)
		}
	}
}

func TestWhatVersion1DidNotListIsNoRegression(t *testing.T) {
	old, now := read(t, "report-v1-audit.json"), read(t, "report-v1-audit.json")
	now.Specs[0].Evidence = sample(t).Specs[1].Evidence
	now.Specs[2].Evidence.Openings = sample(t).Specs[0].Evidence.Openings[:2]
	if got := diff.Compare(old, now).Text(); !strings.HasPrefix(got, "No regression, 1 change") || !strings.Contains(got, "not compared") {
		t.Error(got)
	}
}

func TestMarkdownKeepsTextAsTextAndFitsAComment(t *testing.T) {
	after := sample(t)
	for i := range 500 {
		after.Specs = append(after.Specs, result.Spec{Name: fmt.Sprint("@team `<img>\n# \x1b", i, strings.Repeat("x", 999)), Outcome: result.Failed})
	}
	got := diff.Compare(sample(t), after).Markdown()
	if !strings.HasPrefix(got, "## ✕ wireproof: 500 regressions") || !strings.Contains(got, "- ✕ `` @team `<img> # \\x1b0x") ||
		!strings.Contains(got, "and 480 more") || len(got) > 65536 {
		t.Error(got)
	}
}

func TestWhatVersion2DidNotRecordIsNoRegression(t *testing.T) {
	old, now := sample(t), sample(t)
	now.GapsUnrecorded, now.Gaps = false, []result.Gap{{Message: "a note until now"}}
	now.Specs[0].Evidence.Gaps = now.Gaps
	now.Specs[1].Evidence.Findings[0].Message = "in other words"
	if got := diff.Compare(old, now).Text(); got != "No difference\n" {
		t.Error(got)
	}
}

func TestAFindingThatTakesAnothersPlaceIsARegression(t *testing.T) {
	for _, c := range []struct {
		old, now    result.Finding
		regressions int
	}{
		{result.Finding{Key: "a", Message: "same"}, result.Finding{Key: "b", Message: "same"}, 1},
		{result.Finding{Key: "a", Message: "3 calls failed"}, result.Finding{Key: "a", Message: "4 were lost"}, 0},
		{result.Finding{Message: "a has no owner"}, result.Finding{Message: "b has no owner"}, 1},
		{result.Finding{Message: "a has no owner"}, result.Finding{Key: "a", Message: "a has no owner"}, 0},
	} {
		old, now := sample(t), sample(t)
		old.Specs[1].Evidence.Findings, now.Specs[1].Evidence.Findings = []result.Finding{c.old}, []result.Finding{c.now}
		if got, _ := diff.Compare(old, now).Count(); got != c.regressions {
			t.Errorf("%+v: %d regressions", c, got)
		}
	}
}

func TestTheNodeInAnOpeningOfVersion2IsNoDifference(t *testing.T) {
	stored := func(version int, peers, anywhere string) result.Run {
		run, file := sample(t), filepath.Join(t.TempDir(), "report.json")
		opening := &run.Specs[0].Evidence.Openings[1]
		run.Version, opening.Whole, opening.PeersAnywhere = version, result.Traffic{Peers: peers, Ports: "9443/TCP"}, anywhere
		content, _ := json.Marshal(run)
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		run, err := report.Read(file)
		if err != nil {
			t.Fatal(err)
		}
		return run
	}
	old := stored(2, "any node other than worker or any pod labelled app=worker", "")
	for _, c := range []struct {
		now  result.Run
		same bool
	}{
		{stored(2, "any node other than worker2 or any pod labelled app=worker", ""), true},
		{stored(3, "any node other than n1 or any pod labelled app=worker", "any node other than * or any pod labelled app=worker"), true},
		{stored(2, "any node other than worker or any pod labelled app=worker2", ""), false},
	} {
		if got := diff.Compare(old, c.now); (len(got) == 0) != c.same {
			t.Errorf("%s: %s", c.now.Specs[0].Evidence.Openings[1].Whole.Peers, got.Text())
		}
	}
}
