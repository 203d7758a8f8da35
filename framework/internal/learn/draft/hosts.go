package draft

import (
	"maps"
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
)

func hostPeer(name string) peer {
	return peer{name: name, class: &contract.Class{Host: name}, source: "Seen: a host outside the cluster, by the name that was looked up."}
}

// noteOutside says what goes with an allowed call to a host outside: its lookup, or that its name is not known.
func (s *Survey) noteOutside(from string, call flows.Connection) {
	switch to := call.To; {
	case to.Host != "":
		s.allow(from, contract.DNS, contract.Port{}, "it looks up a host outside.")
	case to.External && !to.Node && !to.APIServer && !call.ToDNS():
		s.Remarkf("NAME NOT KNOWN: %s called %s, and no lookup was seen to give that address. On an existing cluster Hubble sees one only "+
			"under a policy with rules.dns. If the host has a name, write its class as {host: NAME}.", from, to.IP)
	}
}

// AddLookups remarks on each name that a restricted party asked for and did not call. It comes after AddSeen.
func (s *Survey) AddLookups(lookups []names.Lookup) {
	var remarks []string
	for _, lookup := range lookups {
		asker := "a pod that could not be identified"
		if end := (flows.End{Pod: lookup.Pod}); s.isRestricted(end) {
			asker = s.peerOf(end).name
		} else if lookup.Pod != nil {
			continue
		}
		isCall := func(path contract.Path) bool {
			return (lookup.Pod == nil || path.From[0] == asker) && slices.Contains(s.HostsIn(path.To...), lookup.Name)
		}
		if !slices.ContainsFunc(slices.Collect(maps.Values(s.Allow)), isCall) {
			remarks = append(remarks, asker+" looked up "+lookup.Name)
		}
	}
	if len(lookups) > 0 && len(s.Hosts()) > 0 {
		s.Remarkf("wireproof's own outside host played each host, and gave no real answer. A call that would follow one, as after a login, is not here.")
	}
	for _, remark := range slices.Sorted(slices.Values(remarks)) {
		s.Remarkf("NO PATH: %s, and was not seen to call it, so the port is not known.", remark)
	}
}
