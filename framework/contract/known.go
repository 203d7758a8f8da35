package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// KnownIssues is a team's file of accepted failures and of departures from a contract.
type KnownIssues struct {
	Version   int          `json:"version"`
	Known     []KnownIssue `json:"known,omitempty"`
	Overrides []Override   `json:"overrides,omitempty"`

	source spelling.Source
}

// KnownIssue is a requirement that the subject is known to fail.
type KnownIssue struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	// Accepts is nil in version 1, where an issue accepts every failure of its requirement.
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
	issues := KnownIssues{source: spelling.Source{File: file, Content: content}}
	if err := decode(content, &issues); err != nil {
		return issues, issues.source.Locate(err)
	}
	for i, issue := range issues.Known {
		if err := issue.check(issues.Version); err != nil {
			return issues, issues.source.Errorf(fmt.Sprintf("known[%d]", i), "%v", err)
		}
	}
	for i, override := range issues.Overrides {
		place := fmt.Sprintf("overrides[%d]", i)
		switch section, name, _ := strings.Cut(override.Entry, "."); {
		case override.Contract == "" || strings.TrimSpace(override.Reason) == "":
			return issues, issues.source.Errorf(place, "needs a contract and a reason")
		case !slices.Contains(overridable, section) || name == "":
			return issues, issues.source.Errorf(place+".entry", "%q is not SECTION.NAME%s",
				override.Entry, nearestOrAll(section, "sections", overridable))
		case override.Remove == (len(override.Value) > 0 && string(override.Value) != "null"):
			return issues, issues.source.Errorf(place, "needs either a value or \"remove: true\"")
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
			return nil, k.source.Errorf(fmt.Sprintf("overrides[%d].entry", i), "the %s contract has no %s%s",
				original.Name, override.Entry, nearestOrAll(name, "entries", slices.Sorted(maps.Keys(entries))))
		}
		entries[name] = override.Value
		if override.Remove {
			delete(entries, name)
		}
	}
	if encoded, err = json.Marshal(document); err != nil {
		return nil, err
	}
	changed, err := parse(encoded)
	if err != nil {
		return nil, k.source.Locate(k.inOverrides(original.Name, err))
	}
	changed.on = original.on
	return changed, nil
}

// inOverrides turns the places of mistakes in a changed contract into those of the overrides that made them.
func (k KnownIssues) inOverrides(contract string, err error) error {
	var all []error
	for _, mistake := range spelling.Mistakes(err) {
		moved := spelling.Mistakef("overrides", "with them, in the %s contract, %v", contract, mistake)
		for i, override := range k.Overrides {
			rest, inside := strings.CutPrefix(mistake.Place, override.Entry)
			if inside && override.Contract == contract && (rest == "" || strings.IndexAny(rest, ".[") == 0) {
				moved = &spelling.Mistake{Place: fmt.Sprintf("overrides[%d].value%s", i, rest), Item: mistake.Item, Cause: mistake.Cause}
			}
		}
		all = append(all, moved)
	}
	return errors.Join(all...)
}
