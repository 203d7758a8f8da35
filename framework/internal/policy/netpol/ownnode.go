package netpol

import "slices"

// PeersAnywhere is the peers of Describe with "*" for the name of the pod's node, which differs from run to run.
func (t Traffic) PeersAnywhere(pod Endpoint) string {
	return describeRegions(withoutNodeName(t.set.regions, pod.NodeName))
}

func withoutNodeName(regions []region, node string) []region {
	regions = slices.Clone(regions)
	for i, r := range regions {
		if at, found := r.index(key{of: nodeName}); found && slices.Contains(r.terms[at].values.listed, node) {
			regions[i].terms = slices.Clone(r.terms)
			regions[i].terms[at].values.listed = []string{"*"}
		}
		regions[i].holes = withoutNodeName(r.holes, node)
	}
	return regions
}
