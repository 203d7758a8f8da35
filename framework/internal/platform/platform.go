package platform

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Platform is a kind of cluster. Where a fact lists several things, its clusters differ, and a policy must suit each.
type Platform struct {
	ID   ID
	Name string
	// Plugins are the ways in which its clusters read a policy.
	Plugins []netpol.Plugin
	// DNS is where a pod's lookups go, and APIServer where its calls to the API server go, once a Service's address is translated.
	DNS, APIServer []Peer
	// DNSService is the Service in front of its DNS pods.
	DNSService types.NamespacedName
	// Callers is where the API server's calls to webhooks and APIServices come from.
	Callers []Peer
	// SeesServiceAddresses is set where an egress rule's ipBlock is matched before a Service's address is translated.
	SeesServiceAddresses bool
	// Sources say where these facts were read.
	Sources []string
}

// Peer is what plays a role on a platform, as a policy sees it.
type Peer struct {
	Place Place
	// Name reads like "the kube-dns pods".
	Name string
	// Namespace and Labels select the pods of a peer that is InPods.
	Namespace string
	Labels    map[string]string
	// Ports are those that it is called on.
	Ports []corev1.ContainerPort
	// Addresses, if they are known, are where it may be, and a policy must suit each. Service is the address of its Service, if that is.
	// They are only for computing: one is a cloud's metadata server, and none may be dialled or bound.
	Addresses []netip.Addr
	Service   netip.Addr
}

// Place is the sort of thing that a peer is.
type Place int

// The places of a peer. An answer that rests on an Unknown one is inconclusive.
const (
	Unknown Place = iota
	InPods
	OnOwnNode
	OnControlPlaneNodes
	OnWorkers
	OutsideCluster
)

// Parse finds a platform by its ID, in any case.
func Parse(id string) (Platform, error) {
	all := All()
	at := slices.IndexFunc(all, func(one Platform) bool { return strings.EqualFold(string(one.ID), strings.TrimSpace(id)) })
	if at < 0 {
		return Platform{}, fmt.Errorf("%q is not %s", id, IDs())
	}
	return all[at], nil
}

// IDs reads like "kubernetes, k3s or openshift".
func IDs() string {
	var ids []ID
	for _, one := range All() {
		ids = append(ids, one.ID)
	}
	return prose.List(ids, "or")
}
