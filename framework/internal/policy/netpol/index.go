package netpol

import "slices"

// anchor is something that a pod must have to be in a region: a namespace, a label, or both. Every endpoint has the zero anchor.
type anchor struct {
	namespace string
	key       key
	value     string
}

// Index finds, among many sets of peers, the few that may hold an endpoint. It lists their places by anchor.
type Index map[anchor][]int

// NewIndex files each region of each set under the anchors that the fewest others could have.
func NewIndex(sets []Peers) Index {
	crowd := map[anchor]int{}
	for _, peers := range sets {
		for _, r := range peers.set.regions {
			for _, a := range slices.Concat(r.anchorChoices()...) {
				crowd[a]++
			}
		}
	}
	crowding := func(anchors []anchor) (sum int) {
		for _, a := range anchors {
			sum += crowd[a]
		}
		return sum
	}
	index := Index{}
	for i, peers := range sets {
		for _, r := range peers.set.regions {
			for _, a := range slices.MinFunc(r.anchorChoices(), func(a, b []anchor) int { return crowding(a) - crowding(b) }) {
				index[a] = append(index[a], i)
			}
		}
	}
	return index
}

// anchorChoices returns lists of anchors. Whatever is in the box has one of each list.
func (b box) anchorChoices() (choices [][]anchor) {
	if b.class != podClass || !allAddresses.within(b.addresses) {
		return [][]anchor{{{}}}
	}
	namespace := ""
	if names := b.values(key{of: namespaceName}); !names.inverted && len(names.listed) == 1 {
		namespace = names.listed[0]
	}
	for _, t := range b.terms {
		if t.of > podLabel || t.values.absent || t.values.inverted || t.of == namespaceName && namespace != "" {
			continue
		}
		var anchors []anchor
		for _, value := range t.values.listed {
			anchors = append(anchors, anchor{namespace, t.key, value})
		}
		choices = append(choices, anchors)
	}
	if len(choices) == 0 {
		return [][]anchor{{{namespace: namespace}}}
	}
	return choices
}

// MayHold returns, in order, the places of all the sets that hold an endpoint, and perhaps of some others.
// A pod on the host network is looked up by its labels too.
func (x Index) MayHold(e Endpoint) []int {
	places := slices.Clone(x[anchor{key: key{of: namespaceName}, value: e.Namespace}])
	for _, namespace := range []string{"", e.Namespace} {
		places = append(places, x[anchor{namespace: namespace}]...)
		for name, value := range e.Labels {
			places = append(places, x[anchor{namespace, key{podLabel, name}, value}]...)
		}
		for name, value := range e.NamespaceLabels {
			places = append(places, x[anchor{namespace, key{namespaceLabel, name}, value}]...)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}
