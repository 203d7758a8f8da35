package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// sarif is an object of SARIF 2.1.0. Only what GitHub's code scanning reads is written.
type sarif = map[string]any

var sarifLevels = map[overview.Tone]string{overview.Bad: "error", overview.Unsure: "warning", overview.Mild: "warning", overview.Quiet: "note"}

// renderSARIF has a result for each cause that has a file. GitHub shows no other, so the rest are notifications.
// So is a known issue: GitHub ignores "suppressions", and would open an alert for it.
func renderSARIF(o overview.Overview) ([]byte, error) {
	results, rules, notifications := []sarif{}, []sarif{}, []sarif{}
	hasRule := map[string]bool{}
	for _, topic := range o.Topics {
		for _, entry := range topic.Entries {
			text := topic.Title + ": " + prose.Join("\n", entry.Title, entry.Text())
			level := sarifLevels[topic.Tone]
			if entry.Standing == overview.Known {
				level = "note"
			}
			if entry.Location.File == "" || entry.Standing == overview.Known {
				notifications = append(notifications, sarif{"level": level, "message": sarifMessage(text)})
				continue
			}
			if len(entry.Specs) == 0 {
				// A gap of the whole run has no requirement to be its rule.
				entry = &overview.Entry{Anchor: entry.Anchor, Key: "not-checked", Title: topic.Title, Location: entry.Location, Message: text}
			}
			results = append(results, sarifResult(entry, level))
			if !hasRule[entry.Key] {
				rules, hasRule[entry.Key] = append(rules, sarifRule(entry)), true
			}
		}
	}
	for _, row := range o.Run.Platforms {
		text := result.InUnit(row.Suite, row.Unit) + " on " + row.ID + ": " + describeRow(overview.Row{Platform: row})
		notifications = append(notifications, sarif{"level": "note", "message": sarifMessage(text)})
	}
	for _, caveat := range o.Run.Caveats {
		notifications = append(notifications, sarif{"level": "note", "message": sarifMessage("Not proved: " + caveat)})
	}
	// GitHub refuses the file of an unsuccessful run, which therefore closes no alert.
	invocation := sarif{
		"executionSuccessful":        o.Verdict.Tone != overview.Unsure,
		"exitCode":                   o.Verdict.Status,
		"toolExecutionNotifications": notifications,
	}
	driver := sarif{"name": "wireproof", "version": o.Run.Versions["wireproof"], "rules": rules}
	run := sarif{"tool": sarif{"driver": driver}, "invocations": []sarif{invocation}, "results": results}
	return encodeJSON(sarif{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": []sarif{run}})
}

func unitOf(cause *overview.Entry) string {
	if len(cause.Specs) == 0 {
		return ""
	}
	return cause.Specs[0].Unit
}

func sarifRule(cause *overview.Entry) sarif {
	name := prose.Headline(strings.TrimSuffix(cause.Title, result.InUnit("", unitOf(cause))))
	help := name + "\nEach alert gives its cause. " + pageFile + ", among the run's reports, has the evidence."
	return sarif{"id": cause.Key, "shortDescription": sarifMessage(name), "fullDescription": sarifMessage(name), "help": sarifMessage(help)}
}

func sarifResult(cause *overview.Entry, level string) sarif {
	// GitHub may show the first sentence alone.
	text := cause.Text()
	if len(cause.Openings) > 0 {
		text = cause.Gist() + "\n" + text
	}
	if cause.Standing == overview.Inconclusive {
		text = "inconclusive: " + text
	}
	return sarif{
		"ruleId":    cause.Key,
		"level":     level,
		"message":   sarifMessage(prose.Join("\n", cmp.Or(text, cause.Title), prose.Prefixed("in ", unitOf(cause)))),
		"locations": []sarif{sarifLocation(cause.Location)},
		// The upload action adds the hash of the line, which GitHub itself goes by.
		"partialFingerprints": sarif{"wireproofCause/v1": cause.Anchor},
	}
}

func sarifLocation(location result.Location) sarif {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(location.File))}
	if filepath.IsAbs(location.File) {
		uri.Scheme = "file"
	}
	line := max(location.Line, 1)
	region := sarif{"startLine": line, "startColumn": 1, "endLine": line}
	return sarif{"physicalLocation": sarif{"artifactLocation": sarif{"uri": uri.String()}, "region": region}}
}

// In a SARIF message, braces make a placeholder and [text](target) a link.
var sarifEscaper = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifMessage(text string) sarif {
	return sarif{"text": sarifEscaper.Replace(prose.Excerpt(text, calmTextLimit))}
}
