package derive

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// host names a host as narrowly as the plugin can.
func (w writer) host(name string) (peers []peer) {
	if w.plugin.ID == netpol.Cilium.ID {
		return []peer{{host: name, byName: true, wanted: netpol.Host(name), matched: netpol.Host(name)}}
	}
	for _, public := range netpol.PublicBlocks() {
		one := block(contract.Class{CIDR: public.CIDR, Except: public.Except})
		one.host, one.wanted = name, one.wanted.Intersect(netpol.Host(name))
		one.why = "No standard rule can hold a name, so this opens every public address; --plugin cilium narrows it. " +
			"A host with a private address needs a cidr."
		peers = append(peers, one)
	}
	return peers
}

// watchLookups sends a party's lookups through Cilium's DNS proxy, if it has a rule by name.
func watchLookups(needs []need) {
	if !slices.ContainsFunc(needs, func(n need) bool { return n.peer.byName }) {
		return
	}
	for i := range needs {
		if peer := &needs[i].peer; needs[i].isLookup {
			peer.watched = true
			peer.why = prose.Join(" ", peer.why, "Cilium learns a name's addresses from the lookups that pass its DNS proxy, which must be on (l7Proxy).")
		}
	}
}

// isForHosts reports whether a rule with this peer goes in the CiliumNetworkPolicy for hosts.
func (p peer) isForHosts() bool { return p.byName || p.watched }

// inCilium returns the field of a CiliumNetworkPolicy's egress rule that names a peer for hosts, and its items.
func (p peer) inCilium() (field string, items []any) {
	switch {
	case p.byName:
		return "toFQDNs", []any{map[string]string{"matchName": p.host}}
	case p.standard == nil:
		return "toEntities", []any{"all"}
	}
	selector := p.standard.PodSelector.DeepCopy()
	if namespaces := p.standard.NamespaceSelector; namespaces != nil {
		selector = metav1.AddLabelToSelector(selector, "k8s:io.kubernetes.pod.namespace", namespaces.MatchLabels[corev1.LabelMetadataName])
	}
	return "toEndpoints", []any{selector}
}
