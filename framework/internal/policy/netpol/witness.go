package netpol

import (
	"iter"
	"net/netip"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Witness is one connection out of some Traffic.
type Witness struct {
	// Peer has only what the traffic asks of it. A pod's Namespace is empty if any new namespace will do, and
	// its ServiceAccount if the default will. A node's Name and IP are set only if they must be just those.
	Peer     Endpoint
	Port     int32
	Protocol corev1.Protocol
}

// bands are the ports in the order in which they are easiest to try.
var bands = func() (all []portNumbers) {
	const firstUnprivileged = 1024
	for _, protocol := range protocols {
		all = append(all, numbered(protocol, firstUnprivileged, maxPort), numbered(protocol, 1, firstUnprivileged-1))
	}
	return all
}()

// Witnesses yields one connection from each part: TCP before UDP before SCTP, and ports from 1024 first.
func (t Traffic) Witnesses() iter.Seq[Witness] {
	return func(yield func(Witness) bool) {
		if t.set.gaveUp {
			return
		}
		var w solver
		shown := make([]bool, len(t.set.regions))
		for _, band := range bands {
			for i, r := range t.set.regions {
				if r.ports = r.ports.intersect(band); shown[i] || len(r.ports) == 0 {
					continue
				}
				var free box
				if free, shown[i] = w.findEasiest(r); shown[i] && !yield(free.witness()) {
					return
				}
			}
		}
	}
}

// findEasiest prefers a pod that can be made without touching a namespace or an account that is someone else's.
func (w *solver) findEasiest(r region) (box, bool) {
	tries := []box{r.box}
	if r.class == podClass {
		plain := r.narrowed(key{of: serviceAccount}, oneOf(defaultServiceAccount))
		// No selector can list the empty name, so it stands for every new one.
		tries = []box{plain.narrowed(key{of: namespaceName}, oneOf("")), plain, r.box}
	}
	for _, b := range slices.DeleteFunc(tries, box.empty) {
		if free, found := w.find(b, r.holes); found {
			return free, true
		}
	}
	return box{}, false
}

func (b box) witness() Witness {
	port := b.ports[0].first
	peer := Endpoint{External: b.class != podClass, Node: b.class == nodeClass}
	if b.class == outsideClass || !allAddresses.within(b.addresses) {
		peer.IP = exampleAddress(b.addresses)
	}
	for _, t := range b.terms {
		switch {
		case t.values.absent:
		case t.of == podLabel, t.of == nodeLabel:
			peer.Labels = labels.Merge(peer.Labels, labels.Set{t.name: t.values.example()})
		case t.of == namespaceLabel:
			peer.NamespaceLabels = labels.Merge(peer.NamespaceLabels, labels.Set{t.name: t.values.example()})
		case t.of == namespaceName && !t.values.inverted:
			peer.Namespace = t.values.example()
		case t.of == nodeName && !t.values.inverted:
			peer.Name = t.values.example()
		case t.of == serviceAccount && !t.values.admits(defaultServiceAccount, true):
			peer.ServiceAccount = t.values.example()
		case t.of == portName:
			peer.Ports = append(peer.Ports, corev1.ContainerPort{Name: t.name, ContainerPort: port.number(), Protocol: port.protocol()})
		case t.of == hostName:
			peer.Host = t.values.example()
		case t.of == apiServer:
			peer.APIServer = true
		}
	}
	return Witness{peer, port.number(), port.protocol()}
}

func (s valueSet) example() string {
	if !s.inverted {
		return s.listed[0]
	}
	value := "witness"
	for n := 2; !s.admits(value, true); n++ {
		value = "witness-" + strconv.Itoa(n)
	}
	return value
}

// documentation holds the addresses that are set aside for examples.
var documentation = addressesOf(netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"), netip.MustParsePrefix("2001:db8::/32"))

func exampleAddress(all addresses) netip.Addr {
	if all.overlaps(documentation) {
		all = all.intersect(documentation)
	}
	// The first address of a block names the network.
	if all[0].first == all[0].last {
		return all[0].first
	}
	return all[0].first.Next()
}

// PortsWith yields the first, the middle and the last port of each range on which the set holds a peer, in the
// order of Witnesses.
func (t Traffic) PortsWith(peer Endpoint) iter.Seq2[int32, corev1.Protocol] {
	return func(yield func(int32, corev1.Protocol) bool) {
		if t.set.gaveUp {
			return
		}
		ports := t.set.portsWith(&peer)
		for _, band := range bands {
			for _, s := range ports.intersect(band) {
				for _, port := range prose.Distinct([]portNumber{s.first, (s.first + s.last) / 2, s.last}) {
					if !yield(port.number(), port.protocol()) {
						return
					}
				}
			}
		}
	}
}
