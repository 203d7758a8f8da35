package derive

import (
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// mixesDirections reports whether a plugin of the site would apply one policy's rules at both ends of a connection.
func (s site) mixesDirections() bool {
	return slices.ContainsFunc(s.plugins, func(plugin netpol.Plugin) bool { return plugin.OneChainForBothEnds })
}

// byDirection gives each direction a NetworkPolicy of its own.
func byDirection(policies []Policy) (split []Policy) {
	for _, policy := range policies {
		if policy.Cilium {
			split = append(split, policy)
			continue
		}
		for i, direction := range policy.types {
			one := policy
			one.Name, one.types = policy.Name+"-"+strings.ToLower(string(direction)), policy.types[i:i+1]
			one.Rules = slices.DeleteFunc(slices.Clone(policy.Rules), func(rule Rule) bool { return rule.Direction != direction })
			if i+1 < len(policy.types) {
				one.why = "Each direction has its own policy: kube-router would let a rule of one for both open the way between the party's own pods."
			}
			split = append(split, one)
		}
	}
	return split
}
