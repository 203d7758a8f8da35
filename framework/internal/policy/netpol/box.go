package netpol

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// class is the sort of a peer. Every endpoint is of exactly one.
type class int

const (
	podClass class = iota
	nodeClass
	outsideClass
)

// attribute is something that a rule can ask of a peer.
type attribute int

const (
	namespaceName attribute = iota
	namespaceLabel
	podLabel
	serviceAccount
	// portName is present if the peer declares the port in question under that name.
	portName
	// ownNamespace is present in the policy's namespace, where that has no name: see Differences.
	ownNamespace
	// apiServer is present on a node that runs it.
	apiServer
	nodeName
	nodeLabel
	// hostName is the name by which a host outside the cluster was looked up.
	hostName
)

// key is an attribute and, for a label or a port, its name.
type key struct {
	of   attribute
	name string
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.of, other.of), cmp.Compare(k.name, other.name))
}

// domain is all that the key can be.
func (k key) domain() valueSet {
	if k.of == namespaceName || k.of == serviceAccount || k.of == nodeName {
		return present
	}
	return anyValue
}

func labelKey(of attribute, name string) key {
	if of == namespaceLabel && name == corev1.LabelMetadataName {
		return key{of: namespaceName}
	}
	return key{of, name}
}

type term struct {
	key
	values valueSet
}

// termsOf turns a selector into terms on one attribute's labels. A nil selector has none.
func termsOf(of attribute, selector *metav1.LabelSelector) []term {
	if selector == nil {
		return nil
	}
	var terms []term
	for _, name := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		terms = append(terms, term{labelKey(of, name), oneOf(selector.MatchLabels[name])})
	}
	for _, expression := range selector.MatchExpressions {
		terms = append(terms, term{labelKey(of, expression.Key), termValues(expression)})
	}
	return terms
}

// box is the peers of one class that meet every term, at some addresses, on some ports. Its dimensions are
// independent, so it is empty only if one of them is. A box is never changed in place.
type box struct {
	class class
	// terms are sorted, with one for each key that is constrained.
	terms     []term
	addresses addresses
	ports     portNumbers
}

func boxOf(c class, terms ...term) box {
	b := box{class: c, addresses: allAddresses, ports: allPortNumbers}
	for _, t := range terms {
		// A selector may list what no namespace or account can be called.
		switch t.of {
		case namespaceName:
			t.values.listed = valid(t.values.listed, validation.IsDNS1123Label)
		case serviceAccount:
			t.values.listed = valid(t.values.listed, validation.IsDNS1123Subdomain)
		}
		b = b.narrowed(t.key, t.values)
	}
	return b
}

func valid(values []string, faults func(string) []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return len(faults(value)) > 0 })
}

func (b box) index(k key) (int, bool) {
	return slices.BinarySearchFunc(b.terms, k, term.compare)
}

func (b box) values(k key) valueSet {
	if i, found := b.index(k); found {
		return b.terms[i].values
	}
	return k.domain()
}

func (b box) narrowed(k key, values valueSet) box {
	current := b.values(k)
	if !current.overlaps(values.complement()) {
		return b
	}
	i, found := b.index(k)
	rest := b.terms[i:]
	if found {
		rest = rest[1:]
	}
	b.terms = slices.Concat(b.terms[:i], []term{{k, current.intersect(values)}}, rest)
	return b
}

func (b box) empty() bool {
	return len(b.addresses) == 0 || len(b.ports) == 0 || slices.ContainsFunc(b.terms, func(t term) bool { return t.values.empty() })
}

// size is what it costs to compare the box with another.
func (b box) size() int {
	size := len(b.addresses) + len(b.ports)
	for _, t := range b.terms {
		size += 1 + len(t.values.listed)
	}
	return size
}

func (b box) overlaps(other box) bool {
	return b.class == other.class && b.ports.overlaps(other.ports) && b.addresses.overlaps(other.addresses) &&
		!slices.ContainsFunc(other.terms, func(t term) bool { return !b.values(t.key).overlaps(t.values) })
}

// intersect is for boxes that overlap.
func (b box) intersect(other box) box {
	for _, t := range other.terms {
		b = b.narrowed(t.key, t.values)
	}
	b.addresses, b.ports = b.addresses.intersect(other.addresses), b.ports.intersect(other.ports)
	return b
}

// exits counts the dimensions in which b reaches out of a box that it overlaps.
func (b box) exits(other box) int {
	count := 0
	for _, t := range other.terms {
		if b.values(t.key).overlaps(t.values.complement()) {
			count++
		}
	}
	if !b.addresses.within(other.addresses) {
		count++
	}
	if !b.ports.within(other.ports) {
		count++
	}
	return count
}

// outside yields what lies outside a box that b overlaps, as one box for each exit.
func (b box) outside(other box) iter.Seq[box] {
	return func(yield func(box) bool) {
		inside := b
		for _, t := range other.terms {
			if piece := inside.narrowed(t.key, t.values.complement()); !piece.empty() && !yield(piece) {
				return
			}
			inside = inside.narrowed(t.key, t.values)
		}
		piece := inside
		if piece.addresses = inside.addresses.minus(other.addresses); len(piece.addresses) > 0 && !yield(piece) {
			return
		}
		inside.addresses, inside.ports = inside.addresses.intersect(other.addresses), inside.ports.minus(other.ports)
		if len(inside.ports) > 0 {
			yield(inside)
		}
	}
}

// portsWith returns the ports on which the box holds a peer.
func (b box) portsWith(peer *Endpoint) portNumbers {
	if b.class != peer.class() || !peer.at(b.addresses) {
		return nil
	}
	ports := b.ports
	for _, t := range b.terms {
		switch {
		case t.of == portName && t.values.absent:
			ports = ports.minus(peer.portsNamed(t.name))
		case t.of == portName:
			ports = ports.intersect(peer.portsNamed(t.name))
		case t.of == hostName && anyMatches(b.names(), peer.Host):
		case !t.values.admits(peer.lookUp(t.key)):
			return nil
		}
	}
	return ports
}
