package operand

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Group is the operands that one selector stands for.
type Group struct {
	Operands []Operand
	// Selector holds nothing of any one instance.
	Selector *metav1.LabelSelector
	// Namespace is empty if they run wherever an instance is made.
	Namespace string
	// Unfit says why no policy can be for just these pods.
	Unfit string
}

// group sorts the operands by the labels that those of every instance have. The homes are the subject's own namespaces.
func (f Findings) group(homes []string) (groups []*Group) {
	alike := map[string]*Group{}
	for _, operand := range f.Operands {
		selector, telling := operand.selector()
		group := &Group{Selector: selector, Namespace: namespaceOf(operand, homes)}
		switch {
		case operand.Spec.HostNetwork:
			group.Unfit = "no policy applies to the host's network"
		case !telling:
			group.Unfit = "they have no label that says whose they are, and that the pods of an instance with another name would have too"
		case slices.ContainsFunc(f.Others, group.Selects):
			group.Unfit = fmt.Sprintf("the labels that every instance gives them (%s) are also on pods that are no operands", group.labels())
		}
		// The widest come first.
		key := fmt.Sprintf("%03d %s %s %s", group.terms(), group.labels(), group.Namespace, group.Unfit)
		alike[key] = cmp.Or(alike[key], group)
		alike[key].Operands = append(alike[key].Operands, operand)
	}
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		group := alike[key]
		// A policy for the wider selector is for these pods too, so they are one party.
		at := slices.IndexFunc(groups, func(wider *Group) bool { return wider.Unfit == "" && wider.selectsAll(group) })
		if at < 0 {
			groups = append(groups, group)
			continue
		}
		groups[at].Operands = append(groups[at].Operands, group.Operands...)
		if group.Namespace == "" {
			groups[at].Namespace = ""
		}
	}
	return groups
}

// namespaceOf returns an operand's namespace, unless that is its instance's, or the instance chose it.
func namespaceOf(operand Operand, homes []string) string {
	if len(operand.instances) == 0 {
		return operand.Namespace
	}
	of, namespace := operand.instances[0], operand.Namespace
	isChosen := of.texts.Has(namespace) || hasWords(namespace, of.GetName()) || hasWords(namespace, of.GetNamespace()) || looksGenerated(namespace)
	if namespace == of.GetNamespace() || isChosen && !slices.Contains(homes, namespace) {
		return ""
	}
	return namespace
}

// Selects reports whether the group's policy would be for a pod.
func (g *Group) Selects(pod *corev1.Pod) bool {
	return (g.Namespace == "" || g.Namespace == pod.Namespace) && !pod.Spec.HostNetwork && netpol.Selects(g.Selector, pod.Labels)
}

func (g *Group) selectsAll(other *Group) bool {
	return !slices.ContainsFunc(other.Operands, func(operand Operand) bool { return !g.Selects(operand.Pod) })
}

func (g *Group) terms() int { return len(g.Selector.MatchLabels) + len(g.Selector.MatchExpressions) }

func (g *Group) labels() string { return metav1.FormatLabelSelector(g.Selector) }

// Of says what the group's pods belong to, as in "each Backup and each Database".
func (g *Group) Of() string {
	var owners []string
	for _, operand := range g.Operands {
		owners = append(owners, operand.Of)
	}
	return prose.List(slices.Compact(slices.Sorted(slices.Values(owners))), "and")
}

// Name is what its labels call the group, or else the kind of its instances.
func (g *Group) Name() string {
	labels := g.Selector.MatchLabels
	owner := strings.Fields(g.Of())
	what := cmp.Or(labels[nameLabel], labels["app"], labels["k8s-app"], owner[len(owner)-1])
	return strings.Join(prose.Distinct([]string{what, cmp.Or(labels[componentLabel], labels["component"], labels["role"], what)}), "-")
}

// OfInstances reports whether the group has pods for each instance that a user makes.
func (g *Group) OfInstances() bool {
	return slices.ContainsFunc(g.Operands, func(operand Operand) bool { return len(operand.instances) > 0 })
}
