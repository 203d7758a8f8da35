package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// assume gives a pod the stack that was asked for or, if its addresses are not known, that of the input.
func (x *explainer) assume(pod netpol.Endpoint) netpol.Endpoint {
	if stack := x.policies.Plugin().Site.Stack; x.Asked.Stack != "" || pod.Stack() == "" && stack != netpol.IPv4Only {
		pod.Assumed = stack
	}
	return pod
}

// only keeps an end to one family, as when it was named by an address.
func (e *end) only(family corev1.IPFamily) {
	for i := range e.members {
		own := &e.members[i].Endpoint
		*own = own.Over(family)
		own.Assumed = netpol.Stack(strings.ToLower(string(family)))
	}
}

// families lists those over which some member of one end can call some member of the other.
func (x *explainer) families(from, to *end) (families []corev1.IPFamily) {
	for _, source := range from.members {
		for _, target := range to.members {
			families = append(families, netpol.SharedFamilies(source.Endpoint, target.Endpoint)...)
		}
	}
	slices.Sort(families)
	if len(families) == 0 {
		x.note("%s and %s have no IP family in common, so no such connection can be made whatever the policies say", from, to)
		return []corev1.IPFamily{to.members[0].Family()}
	}
	return slices.Compact(families)
}

func (p pair) over(family corev1.IPFamily) pair {
	p.from.Endpoint, p.to.Endpoint = p.from.Over(family), p.to.Over(family)
	return p
}

// open words the ports that are open, with the families named where they differ. It is empty if none is.
func (x *explainer) open(from, to netpol.Endpoint, only port) string {
	own, found := only.on(to)
	if !found {
		return ""
	}
	var each, named []string
	p := pair{member{Endpoint: x.assume(from)}, member{Endpoint: x.assume(to), port: own}}
	for _, family := range netpol.SharedFamilies(p.from.Endpoint, p.to.Endpoint) {
		o := x.decide(x.policies, p.over(family))
		x.noteUnread(o.Unread)
		each = append(each, o.open)
		if o.Allowed {
			named = append(named, fmt.Sprintf("%s over %s", o.open, family))
		}
	}
	if each = slices.Compact(each); len(each) == 1 {
		return each[0]
	}
	return strings.Join(named, "; ")
}
