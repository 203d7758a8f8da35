package contract

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// KnownIssues is a team's file of accepted misses and of departures from a contract.
type KnownIssues struct {
	Version   int          `json:"version"`
	Known     []KnownIssue `json:"known,omitempty"`
	Overrides []Override   `json:"overrides,omitempty"`

	file string
}

// KnownIssue is a requirement that the subject is known to miss.
type KnownIssue struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	// Accepts is nil in version 1, where an issue accepts every miss of its requirement.
	Accepts *Acceptance `json:"accepts,omitempty"`
}

// Override replaces, adds or removes one entry of a contract.
type Override struct {
	Contract string `json:"contract"`
	// Entry is SECTION.NAME, such as allow.api-server.
	Entry  string          `json:"entry"`
	Reason string          `json:"reason"`
	Value  json.RawMessage `json:"value,omitempty"`
	Remove bool            `json:"remove,omitempty"`
}

var overridable = []string{"allow", "unjudged", "policies", "parties", "classes", "certificates", "names"}

// ParseKnownIssues reads and checks a known-issues file.
func ParseKnownIssues(file string, content []byte) (KnownIssues, error) {
	issues := KnownIssues{file: file}
	if err := decode(content, &issues); err != nil {
		return issues, fmt.Errorf("%s: %w", file, err)
	}
	for i := range issues.Known {
		if err := issues.checkEntry(i); err != nil {
			return issues, fmt.Errorf("%s: known[%d]: %w", file, i, err)
		}
	}
	for i, override := range issues.Overrides {
		section, name, _ := strings.Cut(override.Entry, ".")
		switch {
		case override.Contract == "" || strings.TrimSpace(override.Reason) == "":
			return issues, fmt.Errorf("%s: overrides[%d]: needs a contract and a reason", file, i)
		case !slices.Contains(overridable, section) || name == "":
			return issues, fmt.Errorf("%s: overrides[%d].entry: %q is not SECTION.NAME, with one of the sections %s",
				file, i, override.Entry, strings.Join(overridable, ", "))
		case override.Remove == (len(override.Value) > 0 && string(override.Value) != "null"):
			return issues, fmt.Errorf("%s: overrides[%d]: needs either a value or \"remove: true\"", file, i)
		}
	}
	return issues, nil
}

// Apply returns a contract with the overrides that name it.
func (k KnownIssues) Apply(original *Contract) (*Contract, error) {
	encoded, err := json.Marshal(original)
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := json.Unmarshal(encoded, &document); err != nil {
		return nil, err
	}
	for i, override := range k.Overrides {
		if override.Contract != original.Name {
			continue
		}
		section, name, _ := strings.Cut(override.Entry, ".")
		if document[section] == nil {
			document[section] = map[string]any{}
		}
		entries := document[section].(map[string]any)
		if _, exists := entries[name]; !exists && (override.Remove || section == "names") {
			return nil, fmt.Errorf("%s: overrides[%d].entry: the %s contract has no %s", k.file, i, original.Name, override.Entry)
		}
		entries[name] = override.Value
		if override.Remove {
			delete(entries, name)
		}
	}
	if encoded, err = json.Marshal(document); err != nil {
		return nil, err
	}
	return Parse(k.file+": overrides of "+original.Name, encoded)
}
