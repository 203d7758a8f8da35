package report_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/result"
)

type sarifText struct{ Text string }

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID                                      string
				ShortDescription, FullDescription, Help sarifText
			}
		}
	}
	Invocations []struct {
		ExecutionSuccessful        bool
		ToolExecutionNotifications []struct{ Message sarifText }
	}
	Results []struct {
		RuleID, Level string
		Message       sarifText
		Locations     []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           struct{ StartLine int }
			}
		}
	}
}

func sarifOf(t *testing.T, run result.Run) sarifRun {
	t.Helper()
	var log struct{ Runs []sarifRun }
	must(t, json.Unmarshal([]byte(written(t, run)["wireproof.sarif"]), &log))
	return log.Runs[0]
}

func (r sarifRun) places() (places []string) {
	for _, each := range r.Results {
		at := each.Locations[0].PhysicalLocation
		places = append(places, fmt.Sprintf("%s %s %s:%d", each.Level, each.RuleID, at.ArtifactLocation.URI, at.Region.StartLine))
	}
	return places
}

func TestSARIFHasOneResultForEachCauseInAFile(t *testing.T) {
	got := sarifOf(t, stored(t, version2))
	want := []string{
		"error C-NET-2 deploy/policies.yaml:31", "error C-NET-2 deploy/policies.yaml:58",
		"warning G-ADV-1 deploy/policies.yaml:12",
	}
	if !slices.Equal(got.places(), want) || len(got.Tool.Driver.Rules) != 2 {
		t.Fatalf("got %+v", got)
	}
	for _, rule := range got.Tool.Driver.Rules {
		if slices.Contains([]string{rule.ID, rule.ShortDescription.Text, rule.FullDescription.Text, rule.Help.Text}, "") {
			t.Errorf("GitHub needs all of %+v", rule)
		}
	}
	wantInOrder(t, got.Results[1].Message.Text, "allowed by database", "computed, not observed", "fix: remove")
	wantInOrder(t, got.Invocations[0].ToolExecutionNotifications[1].Message.Text, "old names the port admin")
}

func TestAKnownIssueIsNoAlert(t *testing.T) {
	s := knownForNow(spec("K-1", result.Required, result.Failed))
	s.Location = result.Location{File: "a.yaml", Line: 3}
	got := sarifOf(t, runOf(s))
	if len(got.Results) > 0 || !got.Invocations[0].ExecutionSuccessful {
		t.Fatalf("got %+v", got)
	}
	wantInOrder(t, got.Invocations[0].ToolExecutionNotifications[0].Message.Text, "K-1 holds", "a.yaml:3", "known: soon")
}

func TestSARIFTakesAnyPathAndText(t *testing.T) {
	for file, want := range map[string]string{
		"./my charts/a#1.yaml": "my%20charts/a%231.yaml", "/src/a.yaml": "file:///src/a.yaml", "a:b.yaml": "./a:b.yaml",
	} {
		s := spec("K-1", result.Required, result.Failed)
		s.Location.File, s.Message = file, "{0} [click](https://example.test)"
		got := sarifOf(t, runOf(s))
		if got.places()[0] != "error K-1 "+want+":1" {
			t.Errorf("%s: got %v", file, got.places())
		}
		wantInOrder(t, got.Results[0].Message.Text, "{{0}} [click] (https")
	}
}

func TestSARIFOfAnInconclusiveRunIsNoSuccess(t *testing.T) {
	if got := sarifOf(t, runOf(spec("K-1", result.Required, result.Unproved))); got.Results == nil || got.Invocations[0].ExecutionSuccessful {
		t.Errorf("got %+v", got)
	}
}
