package explain

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

type otherAnswer struct{ plugin, text string }

// otherAnswers returns those that differ, of the plugins that enforce the same policies.
func (x *explainer) otherAnswers(p pair) (differing []otherAnswer) {
	own := x.decide(x.policies, p)
	said := map[string]bool{}
	for _, policies := range x.policies.Elsewhere() {
		other := x.decide(policies, p)
		if other.open == own.open || len(other.Unread) > len(own.Unread) || policies.Plugin().Variant && said[other.open] {
			continue
		}
		text := "denied on every port"
		if !p.to.port.every() {
			text = strings.Join(append([]string{other.String()}, other.Notes...), "; ")
		} else if other.Allowed {
			text = "allowed on " + other.open
		}
		said[other.open] = true
		differing = append(differing, otherAnswer{policies.Plugin().Name, text})
	}
	return differing
}

// noteOtherPlugins takes the other answers of each family, and names the family of one that not all have.
func (x *explainer) noteOtherPlugins(families []corev1.IPFamily, each [][]otherAnswer) {
	for i, answers := range each {
		for _, answer := range answers {
			over := ""
			if slices.ContainsFunc(each, func(others []otherAnswer) bool { return !slices.Contains(others, answer) }) {
				over = " over " + string(families[i])
			}
			x.note("plugins differ: on %s%s it is %s", answer.plugin, over, answer.text)
		}
	}
}
