package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

const maxReportBytes = 256 << 20

// Read opens a report.json written by this build or an older one. The run keeps the file's version.
func Read(path string) (result.Run, error) {
	content, err := readText(path)
	if err != nil {
		return result.Run{}, fmt.Errorf("reading the report: %w", err)
	}
	// The version comes first, because a newer format need not fit today's types.
	var header struct {
		Version int             `json:"version"`
		Started json.RawMessage `json:"started"`
		Specs   json.RawMessage `json:"specs"`
	}
	if err := json.Unmarshal(content, &header); err != nil {
		return result.Run{}, fmt.Errorf("%s is not a wireproof report: %w", path, err)
	}
	switch {
	case header.Version < 1:
		return result.Run{}, fmt.Errorf("%s is not a wireproof report: it has no format version", path)
	case header.Version > result.FormatVersion:
		return result.Run{}, fmt.Errorf("%s has format version %d, and this build reads up to %d: use a newer wireproof",
			path, header.Version, result.FormatVersion)
	case header.Started == nil || header.Specs == nil:
		return result.Run{}, fmt.Errorf(`%s is not a wireproof report: it needs "started" and "specs"`, path)
	}
	var run result.Run
	if err := json.Unmarshal(content, &run); err != nil {
		return result.Run{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	for i, spec := range run.Specs {
		if !slices.Contains([]result.Outcome{result.Passed, result.Missed, result.Unproved, result.Skipped}, spec.Outcome) {
			return result.Run{}, fmt.Errorf("%s is damaged: specs[%d].outcome is %q", path, i, spec.Outcome)
		}
		// Version 1 charged nothing for a skip. One with no limit would now make the run inconclusive.
		if run.Version == 1 && spec.Outcome == result.Skipped {
			run.Specs[i].Limit = result.Unrecorded
		}
	}
	return run, nil
}

// readText also takes a file that a Windows tool saved again, with a byte order mark or in UTF-16.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxReportBytes+1))
	if len(content) > maxReportBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxReportBytes>>20)
	}
	return content, err
}

func renderJSON(run result.Run) ([]byte, error) {
	run.Version = result.FormatVersion
	if run.Specs == nil {
		run.Specs = []result.Spec{} // jq cannot iterate over null.
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	err := encoder.Encode(run)
	return out.Bytes(), err
}
