package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// Read opens a report.json written by this build or an older one.
func Read(path string) (result.Run, error) {
	content, err := os.ReadFile(path)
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
	return run, nil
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
