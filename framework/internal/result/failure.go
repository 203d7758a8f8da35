package result

import (
	"fmt"
	"slices"
	"strings"
)

// Failure is one thing that is wrong. The list that holds it says whose fault it is: see [Evidence].
// A check may return one as its error, to name the objects and the fix.
type Failure struct {
	// Context says when traffic was tried, as "during the upgrade: " does.
	Context string `json:"context,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Add is what to add to the contract, as YAML, where the fix asks for that.
	Add string `json:"add,omitempty"`
	// Dropped are calls that the subject or the API server made by itself, and that the policies turned away.
	Dropped []Cell `json:"dropped,omitempty"`
	// Output is the end of what the user's command printed.
	Output string `json:"output,omitempty"`
	// Key tells it from the others of its spec, and is the same in every run that has it.
	Key string `json:"key,omitempty"`
	// Objects are those concerned, the one to change first.
	Objects []Object `json:"objects,omitempty"`
	// Cell or Opening is set if the message describes that part of the evidence.
	Cell    *Cell    `json:"cell,omitempty"`
	Opening *Opening `json:"opening,omitempty"`
	// Location is set for a line of a user's file that is no object's.
	Location Location `json:"location,omitzero"`
	// Known is the reason of the known issue that accepts it.
	Known string `json:"known,omitempty"`
}

type (
	// Finding is one case of a hazard. It fails only a strict run.
	Finding = Failure
	// Gap is something that was asked for and is known not to have been checked or read. It makes its spec or run inconclusive.
	// A note, in contrast, cannot change a verdict.
	Gap = Failure
)

func (f Failure) Error() string  { return f.Context + f.Message }
func (f Failure) String() string { return f.Error() }

// After returns the failure with some words before it.
func (f Failure) After(words string) Failure {
	if f.OfTraffic() {
		f.Context = words + f.Context
	} else {
		f.Message = words + f.Message
	}
	return f
}

// IsNew reports whether no known issue accepts it.
func (f Failure) IsNew() bool { return f.Known == "" }

// OfTraffic reports whether it describes a cell or an opening.
func (f Failure) OfTraffic() bool { return f.Cell != nil || f.Opening != nil }

// WithNew adds the failures that a list does not have yet.
func WithNew(list []Failure, more ...Failure) []Failure {
	for _, next := range more {
		same := func(earlier Failure) bool {
			return earlier.Error() == next.Error() && earlier.Location == next.Location
		}
		if next.OfTraffic() || !slices.ContainsFunc(list, same) {
			list = append(list, next)
		}
	}
	return list
}

// Join returns the failures as one error, or nil.
func Join(failures []Failure) error {
	if len(failures) == 0 {
		return nil
	}
	return joined(failures)
}

type joined []Failure

func (j joined) Error() string { return Describe(j) }

func (j joined) Unwrap() (all []error) {
	for _, failure := range j {
		all = append(all, failure)
	}
	return all
}

// Describe words a spec's message. It gives a fix once, after the failures that share it, and only the first few of traffic.
func Describe(failures []Failure) string {
	const mostTraffic = 6
	var lines []string
	traffic := 0
	for i, failure := range failures {
		if failure.OfTraffic() {
			traffic++
		}
		if traffic <= mostTraffic || !failure.OfTraffic() {
			lines = append(lines, failure.Error())
		}
		if failure.Fix != "" && (i+1 == len(failures) || failures[i+1].Fix != failure.Fix) {
			lines = append(lines, "To fix it: "+failure.Fix)
		}
	}
	if traffic > mostTraffic {
		lines = append(lines, fmt.Sprintf("and %d more, in the report", traffic-mostTraffic))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Object names a Kubernetes object.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Location is set if it was read from a file. In a Rule, it is that of the rule's field.
	Location Location `json:"location,omitzero"`
}

// Location is a line of a user's file.
type Location struct {
	// File is as the user would open it: from the working directory, or ARCHIVE/PATH.
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}
