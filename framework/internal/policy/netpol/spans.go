package netpol

import (
	"net/netip"
	"slices"
)

// ordinal is a value with neighbours: an address or a port.
type ordinal[T any] interface {
	comparable
	Compare(T) int
	Next() T
	Prev() T
}

// span holds first, last and all between. It never crosses from one address family or protocol to another.
type span[T ordinal[T]] struct{ first, last T }

// spans are in order, and neither overlap nor touch. They are never changed in place.
type spans[T ordinal[T]] []span[T]

func (s spans[T]) union(others ...spans[T]) spans[T] {
	all := slices.Concat(append([]spans[T]{s}, others...)...)
	slices.SortFunc(all, func(a, b span[T]) int { return a.first.Compare(b.first) })
	merged := all[:0]
	for _, next := range all {
		if n := len(merged) - 1; n < 0 || (next.first.Compare(merged[n].last) > 0 && next.first != merged[n].last.Next()) {
			merged = append(merged, next)
		} else if next.last.Compare(merged[n].last) > 0 {
			merged[n].last = next.last
		}
	}
	return merged
}

func (s spans[T]) minus(other spans[T]) spans[T] {
	var left spans[T]
	for _, rest := range s {
		for len(other) > 0 && other[0].last.Compare(rest.first) < 0 {
			other = other[1:]
		}
		covered := false
		for _, cut := range other {
			if cut.first.Compare(rest.last) > 0 {
				break
			}
			if cut.first.Compare(rest.first) > 0 {
				left = append(left, span[T]{rest.first, cut.first.Prev()})
			}
			if covered = cut.last.Compare(rest.last) >= 0; covered {
				break
			}
			rest.first = cut.last.Next()
		}
		if !covered {
			left = append(left, rest)
		}
	}
	return left
}

func (s spans[T]) intersect(other spans[T]) spans[T] {
	if s.within(other) {
		return s
	}
	return s.minus(s.minus(other))
}

func (s spans[T]) overlaps(other spans[T]) bool {
	for len(s) > 0 && len(other) > 0 {
		switch {
		case s[0].last.Compare(other[0].first) < 0:
			s = s[1:]
		case other[0].last.Compare(s[0].first) < 0:
			other = other[1:]
		default:
			return true
		}
	}
	return false
}

func (s spans[T]) within(other spans[T]) bool {
	for _, inner := range s {
		for len(other) > 0 && other[0].last.Compare(inner.last) < 0 {
			other = other[1:]
		}
		if len(other) == 0 || other[0].first.Compare(inner.first) > 0 {
			return false
		}
	}
	return true
}

func (s spans[T]) contains(value T) bool {
	return s.overlaps(spans[T]{{value, value}})
}

type addresses = spans[netip.Addr]

var (
	allIPv4      = addressesOf(netip.MustParsePrefix("0.0.0.0/0"))
	allIPv6      = addressesOf(netip.MustParsePrefix("::/0"))
	allAddresses = allIPv4.union(allIPv6)
)

func addressesOf(prefixes ...netip.Prefix) addresses {
	var all addresses
	for _, prefix := range prefixes {
		if prefix.IsValid() {
			all = append(all, span[netip.Addr]{prefix.Masked().Addr(), lastAddress(prefix)})
		}
	}
	return all.union()
}

func lastAddress(prefix netip.Prefix) netip.Addr {
	octets := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < 8*len(octets); bit++ {
		octets[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(octets)
	return last
}
