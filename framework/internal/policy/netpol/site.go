package netpol

import (
	"net/netip"
	"slices"
)

// Site is what a cluster adds to any plugin's reading. With the zero value no set holds a pod by its address.
type Site struct {
	Stack Stack
	// PodBlocks hold every pod's address if AllPodBlocks is set. If not, they are only where some pods were seen.
	PodBlocks    []netip.Prefix
	AllPodBlocks bool
	// HostNetworkNamespace has the labels that OpenShift gives the host network there, where they are known.
	HostNetworkNamespace *Endpoint
	// HostNetworkPods are those that were seen, with their namespaces' labels.
	HostNetworkPods []Endpoint
	// Unlisted are the pods of the namespaces that are known not to have been read.
	Unlisted Peers `json:"-"`
	// Pods are those that were seen, for a plugin that looks a port's name up among many. AllPods says that there are no others.
	Pods    []Endpoint `json:"-"`
	AllPods bool

	// These find Pods and HostNetworkPods while policies are read.
	podsNear, hostPodsNear Roster
}

// At returns the plugin as it would be set up at a site.
func (p Plugin) At(site Site) Plugin {
	p.Site = site
	if p.HostNetworkNamespace != nil && site.HostNetworkNamespace != nil {
		p.HostNetworkNamespace = site.HostNetworkNamespace
	}
	return p
}

// Seeing adds some pods, and their addresses. One outside the blocks shows that those were not all.
func (s Site) Seeing(pods ...Endpoint) Site {
	s.PodBlocks, s.Pods = slices.Clone(s.PodBlocks), slices.Concat(s.Pods, pods)
	for _, pod := range pods {
		for _, own := range pod.Blocks() {
			if pod.class() == podClass && !slices.ContainsFunc(s.PodBlocks, own.Overlaps) {
				s.PodBlocks, s.AllPodBlocks = append(s.PodBlocks, own), false
			}
		}
	}
	return s
}

// podsIn returns the pods that a block is sure to hold. A family of which it holds every pod counts as whole, so that
// "any pod" is not split by addresses that no pod can have.
func (s Site) podsIn(block addresses) Peers {
	if s.Stack == "" {
		return Peers{}
	}
	known := addressesOf(s.PodBlocks...)
	possible := known
	if !s.AllPodBlocks {
		possible = known.union(addressesOf(PrivateBlocks()...))
	}
	held, whole := block.intersect(known), 0
	for _, family := range s.Stack.Families() {
		if own := possible.intersect(wholeFamily(family)); len(own) > 0 && own.within(block) {
			held, whole = held.union(wholeFamily(family)), whole+1
		}
	}
	if whole == len(s.Stack.Families()) {
		held = allAddresses
	}
	return peersAt(held, podClass)
}
