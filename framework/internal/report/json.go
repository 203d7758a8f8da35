package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/document"
)

const maxReportBytes = 256 << 20

// Read opens a report.json, or the folder that holds one, written by this build or an older one.
func Read(path string) (result.Run, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, jsonFile)
	}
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
		if !slices.Contains([]result.Outcome{result.Passed, result.Failed, result.Unproved, result.Skipped}, spec.Outcome) {
			return result.Run{}, fmt.Errorf("%s is damaged: specs[%d].outcome is %q", path, i, spec.Outcome)
		}
		switch run.Version {
		case 1:
			addLimits(&run.Specs[i])
		case 2:
			addPeersAnywhere(spec.Evidence)
		}
	}
	run.GapsUnrecorded = run.Version < 3
	return run, nil
}

// addLimits migrates a spec of version 1, which charged nothing for what it left out. A skip with no limit would now be
// inconclusive, and an unjudged cell with none would be put down to the contract.
func addLimits(spec *result.Spec) {
	if spec.Outcome == result.Skipped {
		spec.Limit = result.Unrecorded
	}
	for i, cell := range spec.Evidence.Cells {
		if cell.Expected == result.Unjudged {
			spec.Evidence.Cells[i].Limit = result.Unrecorded
		}
	}
}

var namedNode = regexp.MustCompile(`( that is | other than )([\w.-]+)`)

// addPeersAnywhere migrates the openings of version 2, which has a pod's node only in their words.
func addPeersAnywhere(evidence result.Evidence) {
	for i, opening := range evidence.Openings {
		// A rule names no node but its pod's.
		for _, named := range namedNode.FindAllStringSubmatch(opening.Whole.Peers, -1) {
			isOnIt := func(cell result.Cell) bool { return cell.From.Node == named[2] || cell.To.Node == named[2] }
			if slices.ContainsFunc(evidence.Cells, isOnIt) {
				evidence.Openings[i].PeersAnywhere = strings.ReplaceAll(opening.Whole.Peers, named[0], named[1]+"*")
			}
		}
	}
}

// readText also takes a file that a Windows tool saved again, with a byte order mark or in UTF-16.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(document.UTF8(file), maxReportBytes+1))
	if len(content) > maxReportBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxReportBytes>>20)
	}
	return content, err
}

func renderJSON(o overview.Overview) ([]byte, error) {
	run := o.Run
	run.Version = result.FormatVersion
	if run.Specs == nil {
		run.Specs = []result.Spec{} // jq cannot iterate over null.
	}
	return encodeJSON(run)
}

func encodeJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
