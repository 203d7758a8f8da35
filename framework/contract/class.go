package contract

import (
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Class is a set of peers, those that do not exist yet included: pods, a block of addresses, or a host by name.
type Class struct {
	// Namespace names one namespace, and Namespaces selects them. With neither, the pods may be in any.
	Namespace  string                `json:"namespace,omitempty"`
	Namespaces *metav1.LabelSelector `json:"namespaces,omitempty"`
	Pods       *metav1.LabelSelector `json:"pods,omitempty"`

	CIDR   string   `json:"cidr,omitempty"`
	Except []string `json:"except,omitempty"`

	// Host is the exact name of a host outside the cluster.
	Host string `json:"host,omitempty"`
}

// ClassesIn returns the classes among names and their groups, sorted, and each once.
func (c *Contract) ClassesIn(names ...string) []string {
	return slices.DeleteFunc(c.ungroup(names), func(name string) bool { return !c.isClass(name) })
}

func (c *Contract) isClass(name string) bool {
	_, is := c.Classes[name]
	return is
}

func (m *mistakes) class(place, name string, class Class) {
	m.label(place, name)
	m.notARole(place, name)
	_, isParty := m.Parties[name]
	if _, isGroup := m.Groups[name]; isParty || isGroup || name == Everyone {
		m.addf(place, "a party or a group has this name")
	}
	if class.Host != "" {
		m.host(place, class)
		return
	}
	ofPods := class.Namespace != "" || class.Namespaces != nil || class.Pods != nil
	if ofPods == (class.CIDR != "" || len(class.Except) > 0) {
		m.addf(place, `needs either a cidr, a host, or some of namespace, namespaces and pods; "pods: {}" is every pod`)
		return
	}
	if !ofPods {
		m.block(place, class)
		return
	}
	if class.Namespace != "" {
		m.label(place+".namespace", class.Namespace)
	}
	if class.Namespace != "" && class.Namespaces != nil {
		m.addf(place, "has both namespace and namespaces: keep one")
	}
	m.selector(place, "namespaces", class.Namespaces)
	m.selector(place, "pods", class.Pods)
}

func (m *mistakes) selector(place, key string, selector *metav1.LabelSelector) {
	for _, wrong := range metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, field.NewPath(key)) {
		m.addAbout(place+"."+key, wrong.BadValue, wrong.ErrorBody())
	}
}

func (m *mistakes) block(place string, class Class) {
	parse := func(key, text string) netip.Prefix {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			m.addf(place+"."+key, "%q is not a block such as 192.0.2.0/24 or 2001:db8::/32", text)
		} else if prefix != prefix.Masked() {
			m.addf(place+"."+key, "%q has bits set past its length: write %s, or %s/%d for one address",
				text, prefix.Masked(), prefix.Addr(), prefix.Addr().BitLen())
		}
		return prefix
	}
	whole := parse("cidr", class.CIDR)
	for _, text := range class.Except {
		if hole := parse("except", text); whole.IsValid() && hole.IsValid() && (hole.Bits() <= whole.Bits() || !whole.Contains(hole.Addr())) {
			m.addf(place+".except", "%s is not a part of %s", hole, whole)
		}
	}
}
