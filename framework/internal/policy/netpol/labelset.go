package netpol

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// valueSet is what a selector admits for one label key.
type valueSet struct {
	// absent admits an object that lacks the key.
	absent bool
	// inverted admits every value but those listed.
	inverted bool
	listed   []string
}

var anyValue = valueSet{absent: true, inverted: true}

func termValues(term metav1.LabelSelectorRequirement) valueSet {
	switch term.Operator {
	case metav1.LabelSelectorOpIn:
		return valueSet{listed: term.Values}
	case metav1.LabelSelectorOpNotIn:
		return valueSet{absent: true, inverted: true, listed: term.Values}
	case metav1.LabelSelectorOpExists:
		return valueSet{inverted: true}
	case metav1.LabelSelectorOpDoesNotExist:
		return valueSet{absent: true}
	default:
		return valueSet{}
	}
}

func (s valueSet) admits(value string, present bool) bool {
	if !present {
		return s.absent
	}
	return slices.Contains(s.listed, value) != s.inverted
}

func (s valueSet) empty() bool {
	return !s.absent && !s.inverted && len(s.listed) == 0
}

func (s valueSet) complement() valueSet {
	return valueSet{absent: !s.absent, inverted: !s.inverted, listed: s.listed}
}

func (s valueSet) intersect(other valueSet) valueSet {
	both := valueSet{absent: s.absent && other.absent, inverted: s.inverted && other.inverted}
	for _, value := range slices.Concat(s.listed, other.listed) {
		if (s.admits(value, true) && other.admits(value, true)) != both.inverted && !slices.Contains(both.listed, value) {
			both.listed = append(both.listed, value)
		}
	}
	return both
}

// labelSet is every labelling that a selector matches. A key that it does not
// hold may have any value or none.
type labelSet map[string]valueSet

// Overlap reports whether some set of labels matches both selectors.
func Overlap(a, b *metav1.LabelSelector) bool {
	return !labelSet{}.require("", a).require("", b).empty()
}

// require narrows the set by a selector, whose keys get the prefix.
func (s labelSet) require(prefix string, selector *metav1.LabelSelector) labelSet {
	if selector == nil {
		return s
	}
	for key, value := range selector.MatchLabels {
		s = s.narrowed(prefix+key, valueSet{listed: []string{value}})
	}
	for _, term := range selector.MatchExpressions {
		s = s.narrowed(prefix+term.Key, termValues(term))
	}
	return s
}

func (s labelSet) values(key string) valueSet {
	if values, constrained := s[key]; constrained {
		return values
	}
	return anyValue
}

func (s labelSet) narrowed(key string, values valueSet) labelSet {
	narrowed := maps.Clone(s)
	narrowed[key] = s.values(key).intersect(values)
	return narrowed
}

func (s labelSet) empty() bool {
	for _, values := range s {
		if values.empty() {
			return true
		}
	}
	return false
}

func (s labelSet) overlaps(other labelSet) bool {
	for key, values := range other {
		if s.values(key).intersect(values).empty() {
			return false
		}
	}
	return true
}

// within reports whether the union of others holds all of s.
func (s labelSet) within(others []labelSet) bool {
	if s.empty() {
		return true
	}
	// The usual case, and it spares cutting s up along unrelated keys.
	if slices.ContainsFunc(others, func(other labelSet) bool { return len(s.minus(other)) == 0 }) {
		return true
	}
	i := slices.IndexFunc(others, s.overlaps)
	if i < 0 {
		return false
	}
	return !slices.ContainsFunc(s.minus(others[i]), func(rest labelSet) bool { return !rest.within(others[i+1:]) })
}

// minus returns the parts of s that lie outside other.
func (s labelSet) minus(other labelSet) []labelSet {
	var parts []labelSet
	for key, values := range other {
		if part := s.narrowed(key, values.complement()); !part.empty() {
			parts = append(parts, part)
		}
		s = s.narrowed(key, values)
	}
	return parts
}
