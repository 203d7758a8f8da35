package netpol

import (
	"slices"
	"sync"
)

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
	crowd, index := Index{}, Index{}
	for i, peers := range sets {
		for _, r := range peers.set.regions {
			crowd.add(i, slices.Concat(r.anchorChoices()...))
		}
	}
	for i, peers := range sets {
		for _, r := range peers.set.regions {
			index.add(i, crowd.rarest(r.box))
		}
	}
	return index
}

func (x Index) add(place int, anchors []anchor) {
	for _, a := range anchors {
		x[a] = append(x[a], place)
	}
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

// anchors are all that an endpoint has. A pod on the host network has those of its labels too.
func (e Endpoint) anchors() []anchor {
	all := []anchor{{key: key{of: namespaceName}, value: e.Namespace}}
	for _, namespace := range []string{"", e.Namespace} {
		all = append(all, anchor{namespace: namespace})
		for name, value := range e.Labels {
			all = append(all, anchor{namespace, key{podLabel, name}, value})
		}
		for name, value := range e.NamespaceLabels {
			all = append(all, anchor{namespace, key{namespaceLabel, name}, value})
		}
	}
	return all
}

// MayHold returns, in order, the places of all the sets that hold one of the endpoints, and perhaps of some others.
func (x Index) MayHold(endpoints ...Endpoint) []int {
	var anchors []anchor
	for _, e := range endpoints {
		anchors = append(anchors, e.anchors()...)
	}
	return x.at(anchors)
}

func (x Index) at(anchors []anchor) (places []int) {
	for _, a := range anchors {
		places = append(places, x[a]...)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// rarest returns the choice of a box's anchors under which the least is listed.
func (x Index) rarest(b box) []anchor {
	count := func(anchors []anchor) (sum int) {
		for _, a := range anchors {
			sum += len(x[a])
		}
		return sum
	}
	return slices.MinFunc(b.anchorChoices(), func(a, b []anchor) int { return count(a) - count(b) })
}

// Roster finds, among many endpoints, the few that may be in a set of peers. It indexes them when it is first asked.
type Roster func(Peers) []Endpoint

// NewRoster returns one that keeps the order of the endpoints.
func NewRoster(all []Endpoint) Roster {
	indexed := sync.OnceValue(func() Index {
		index := Index{}
		for i, e := range all {
			index.add(i, e.anchors())
		}
		return index
	})
	return func(peers Peers) (near []Endpoint) {
		var anchors []anchor
		for _, r := range peers.set.regions {
			anchors = append(anchors, indexed().rarest(r.box)...)
		}
		for _, place := range indexed().at(anchors) {
			near = append(near, all[place])
		}
		return near
	}
}
