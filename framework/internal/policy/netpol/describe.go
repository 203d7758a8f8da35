package netpol

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// mostItems is how many items of a list are spelled out.
const mostItems = 4

func some(items []string, separator string) string {
	if len(items) > mostItems {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostItems-1], separator), len(items)-mostItems+1)
	}
	return strings.Join(items, separator)
}

var wholeClasses = []string{podClass: "any pod", nodeClass: "any node", outsideClass: "any address outside the cluster"}

func describeRegions(regions []region) string {
	var texts []string
	for _, r := range regions {
		texts = append(texts, r.describePeers())
	}
	switch {
	case len(texts) == 0:
		return "no one"
	case !slices.ContainsFunc(wholeClasses, func(whole string) bool { return !slices.Contains(texts, whole) }):
		return "anyone"
	default:
		return some(prose.Distinct(texts), " or ")
	}
}

func (r region) describePeers() string {
	var lost []string
	for _, hole := range r.holes {
		if r.losesPeersTo(hole) {
			lost = append(lost, hole.describeAsHole())
		}
	}
	if len(lost) == 0 {
		return r.describeBox()
	}
	return r.describeBox() + " (except " + some(prose.Distinct(lost), "; ") + ")"
}

func (r region) describeAsHole() string {
	if len(r.holes) > 0 {
		return r.describeBox() + ", in part"
	}
	return r.describeBox()
}

func (b box) describeBox() string {
	text, at := wholeClasses[b.class], ""
	if !allAddresses.within(b.addresses) {
		at = " in " + describeAddresses(b.addresses)
	}
	switch b.class {
	case podClass:
		text += at + b.describeLabels(podLabel) + b.describeName(serviceAccount, " with", "service account")
		name, labels := b.describeName(namespaceName, " of", "namespace"), b.describeLabels(namespaceLabel)
		if !b.values(key{of: ownNamespace}).absent {
			name = " of its own namespace"
		}
		switch {
		case labels == "":
			return text + name
		case name == "":
			return text + " of a namespace" + labels
		default:
			return text + name + " if that is" + labels
		}
	case nodeClass:
		text += at + b.describeLabels(nodeLabel)
		if names := b.values(key{of: nodeName}); !names.inverted {
			text += " that is " + some(names.listed, " or ")
		} else if len(names.listed) > 0 {
			text += " other than " + some(names.listed, ", ")
		}
		if runs := b.values(key{of: apiServer}); !runs.absent {
			text += " that runs the API server"
		} else if !runs.inverted {
			text += " that does not run the API server"
		}
		return text
	default:
		if names := b.names(); names != nil {
			return "the host " + some(names, " or ")
		}
		return text + at + prose.Prefixed(" other than the host ", some(b.values(hostKey).listed, ", "))
	}
}

func (b box) describeName(of attribute, preposition, noun string) string {
	switch names := b.values(key{of: of}); {
	case !names.inverted:
		return fmt.Sprintf("%s the %s %s", preposition, noun, some(names.listed, " or "))
	case len(names.listed) > 0:
		return fmt.Sprintf("%s a %s other than %s", preposition, noun, some(names.listed, ", "))
	default:
		return ""
	}
}

// describeLabels follows the syntax of kubectl's selectors.
func (b box) describeLabels(of attribute) string {
	var texts []string
	for _, t := range b.terms {
		if t.of != of {
			continue
		}
		one, several := "=", " in "
		if t.values.inverted {
			one, several = "!=", " notin "
		}
		text := t.name + several + "(" + some(t.values.listed, ",") + ")"
		if len(t.values.listed) == 1 {
			text = t.name + one + t.values.listed[0]
		}
		switch {
		case len(t.values.listed) == 0 && t.values.absent:
			text = "!" + t.name
		case len(t.values.listed) == 0:
			text = t.name
		case t.values.inverted && !t.values.absent:
			text = t.name + "," + text
		case !t.values.inverted && t.values.absent:
			text = "(" + text + " or !" + t.name + ")"
		}
		texts = append(texts, text)
	}
	return prose.Prefixed(" labelled ", some(texts, ","))
}

// describeAddresses gives the prefixes, or the one around them and its exceptions if that is shorter.
func describeAddresses(all addresses) string {
	var texts []string
	for _, family := range []addresses{all.intersect(allIPv4), all.intersect(allIPv6)} {
		if len(family) == 0 {
			continue
		}
		around := netip.PrefixFrom(family[0].first, family[0].first.BitLen())
		for !around.Contains(family[len(family)-1].last) {
			around = netip.PrefixFrom(around.Addr(), around.Bits()-1).Masked()
		}
		if held, missing := prefixes(family), prefixes(addressesOf(around).minus(family)); len(missing)+1 < len(held) {
			texts = append(texts, around.String()+" except "+some(missing, ", "))
		} else {
			texts = append(texts, some(held, ", "))
		}
	}
	return strings.Join(texts, " or in ")
}

func prefixes(all addresses) []string {
	var texts []string
	for _, s := range all {
		for first := s.first; first.IsValid() && first.Compare(s.last) <= 0; {
			prefix := netip.PrefixFrom(first, 0)
			for prefix.Masked().Addr() != first || lastAddress(prefix).Compare(s.last) > 0 {
				prefix = netip.PrefixFrom(first, prefix.Bits()+1)
			}
			texts, first = append(texts, prefix.String()), lastAddress(prefix).Next()
		}
	}
	return texts
}

// portNames are the names that the peer must declare for the port, or must not.
func (b box) portNames(as valueSet) []string {
	var names []string
	for _, t := range b.terms {
		if t.of == portName && t.values.absent == as.absent {
			names = append(names, t.name)
		}
	}
	return names
}

func (b box) describePorts() string {
	text := describeNumbers(b.ports)
	if names := b.portNames(present); len(names) > 0 {
		if protocol := b.ports[0].first.protocol(); slices.Equal(b.ports, everyPort(protocol)) {
			text = fmt.Sprintf("the %s port named %s", protocol, some(names, " and "))
		} else {
			text += " if named " + some(names, " and ")
		}
	}
	if names := b.portNames(absent); len(names) > 0 {
		text += " unless named " + some(names, " or ")
	}
	return text
}

// describeNumbers gives the ports, or those that are missing if that is shorter.
func describeNumbers(ports portNumbers) string {
	missing := allPortNumbers.minus(ports)
	switch {
	case len(ports) == 0:
		return "no port"
	case len(missing) == 0:
		return "every port"
	case len(missing) < len(ports) && mostOf(ports, allPortNumbers):
		return "every port but " + some(spellOut(missing), ", ")
	}
	var texts []string
	for _, protocol := range protocols {
		held, missing := ports.intersect(everyPort(protocol)), everyPort(protocol).minus(ports)
		if len(missing) > 0 && len(missing) < len(held) && mostOf(held, everyPort(protocol)) {
			texts = append(texts, fmt.Sprintf("every %s port but %s", protocol, some(spellOut(missing), ", ")))
		} else {
			texts = append(texts, spellOut(held)...)
		}
	}
	return some(texts, ", ")
}

func mostOf(ports, whole portNumbers) bool {
	count := func(all portNumbers) (n portNumber) {
		for _, s := range all {
			n += s.last - s.first + 1
		}
		return n
	}
	return 4*count(ports) > 3*count(whole)
}

func spellOut(ports portNumbers) []string {
	var texts []string
	for _, s := range ports {
		switch first, last, protocol := s.first.number(), s.last.number(), s.first.protocol(); {
		case first == last:
			texts = append(texts, fmt.Sprintf("%d/%s", first, protocol))
		case first == 1 && last == maxPort:
			texts = append(texts, fmt.Sprintf("every %s port", protocol))
		default:
			texts = append(texts, fmt.Sprintf("%d-%d/%s", first, last, protocol))
		}
	}
	return texts
}
