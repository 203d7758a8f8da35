package maas

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/wireproof/wireproof/framework/contract"
)

type (
	rule  = networkingv1.NetworkPolicyEgressRule
	rules = []rule
	peers = []networkingv1.NetworkPolicyPeer
	ports = []networkingv1.NetworkPolicyPort
)

const databaseNamespace = "wireproof-databases"

var (
	dnsNamespaceLabels = map[string]string{corev1.LabelMetadataName: "openshift-dns"}
	dnsPodLabels       = map[string]string{"dns.operator.openshift.io/daemonset-dns": "default"}

	inDatabaseNamespace = matching(corev1.LabelMetadataName, databaseNamespace)
	primaryPods         = peers{{NamespaceSelector: inDatabaseNamespace, PodSelector: matching("role", "primary")}}
	replicaPods         = peers{{NamespaceSelector: inDatabaseNamespace, PodSelector: matching("role", "replica")}}
	postgresPods        = peers{{NamespaceSelector: inDatabaseNamespace, PodSelector: matching("app", "postgres")}}
	dnsPods             = peers{{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: dnsNamespaceLabels},
		PodSelector:       &metav1.LabelSelector{MatchLabels: dnsPodLabels},
	}}
)

// The rules that several specs put in Config.
var (
	toDNS       = rule{To: dnsPods, Ports: numbered(dnsPorts...)}
	toAPIServer = rule{Ports: numbered(apiPorts...)}
	toDatabase  = rule{To: primaryPods, Ports: numbered(tcp(5432))}
	toReplica   = rule{To: replicaPods, Ports: numbered(tcp(5433))}
	portOnly    = rule{Ports: numbered(tcp(5434))}
	peerOnly    = rule{To: replicaPods}
)

func matching(key, value string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
}

func expression(key string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
}

func numbered(numbers ...contract.Port) (list ports) {
	for _, port := range numbers {
		list = append(list, networkingv1.NetworkPolicyPort{Protocol: &port.Protocol, Port: new(intstr.FromInt32(port.Number))})
	}
	return list
}

func portNamed(name string, protocol corev1.Protocol) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromString(name))}
}

func tcpRange(first, last int32) networkingv1.NetworkPolicyPort {
	port := numbered(tcp(first))[0]
	port.EndPort = &last
	return port
}

// prefixes holds one for each IP family.
type prefixes = []netip.Prefix

// block has an ipBlock for each family, with the exception of that family.
func block(cidrs prefixes, except ...prefixes) (blocks peers) {
	for i, cidr := range cidrs {
		ipBlock := &networkingv1.IPBlock{CIDR: cidr.String()}
		for _, hole := range except {
			ipBlock.Except = append(ipBlock.Except, hole[i].String())
		}
		blocks = append(blocks, networkingv1.NetworkPolicyPeer{IPBlock: ipBlock})
	}
	return blocks
}

// around returns prefixes of a host's addresses: itself, another address, and a network that holds both.
func around(host ...netip.AddrPort) (itself, sibling, network prefixes) {
	for _, at := range host {
		address := at.Addr()
		bytes, bits := address.AsSlice(), address.BitLen()
		bytes[len(bytes)-1] ^= 0x80
		other, _ := netip.AddrFromSlice(bytes)
		itself, sibling = append(itself, netip.PrefixFrom(address, bits)), append(sibling, netip.PrefixFrom(other, bits))
		network = append(network, netip.PrefixFrom(address, bits-8).Masked())
	}
	return itself, sibling, network
}
