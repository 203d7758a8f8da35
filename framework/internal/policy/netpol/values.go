package netpol

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// valueSet is what is admitted for one key, such as a label's.
type valueSet struct {
	// absent admits an object that lacks the key.
	absent bool
	// inverted admits every value but those listed.
	inverted bool
	// listed is sorted.
	listed []string
}

var (
	anyValue = valueSet{absent: true, inverted: true}
	present  = valueSet{inverted: true}
	absent   = valueSet{absent: true}
)

func oneOf(values ...string) valueSet {
	return valueSet{listed: slices.Compact(slices.Sorted(slices.Values(values)))}
}

func termValues(term metav1.LabelSelectorRequirement) valueSet {
	switch term.Operator {
	case metav1.LabelSelectorOpIn:
		return oneOf(term.Values...)
	case metav1.LabelSelectorOpNotIn:
		return oneOf(term.Values...).complement()
	case metav1.LabelSelectorOpExists:
		return present
	case metav1.LabelSelectorOpDoesNotExist:
		return absent
	default:
		return valueSet{}
	}
}

func (s valueSet) admits(value string, present bool) bool {
	if !present {
		return s.absent
	}
	_, listed := slices.BinarySearch(s.listed, value)
	return listed != s.inverted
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
		if (s.admits(value, true) && other.admits(value, true)) != both.inverted {
			both.listed = append(both.listed, value)
		}
	}
	slices.Sort(both.listed)
	both.listed = slices.Compact(both.listed)
	return both
}

func (s valueSet) overlaps(other valueSet) bool {
	if (s.absent && other.absent) || (s.inverted && other.inverted) {
		return true
	}
	if s.inverted {
		s, other = other, s
	}
	return slices.ContainsFunc(s.listed, func(value string) bool { return other.admits(value, true) })
}
