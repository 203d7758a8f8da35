package netpol

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// ciliumPeers reads each list of peers, by its name after "from" or "to".
var ciliumPeers = map[string]func([]byte, result.Object) ([]reach, error){
	"Endpoints": eachPeer(endpointsPeer), "Entities": eachPeer(entityPeer), "CIDR": eachPeer(cidrPeer), "CIDRSet": eachPeer(cidrSetPeer),
}

func eachPeer[T any](read func(T, result.Object) (reach, error)) func([]byte, result.Object) ([]reach, error) {
	return func(data []byte, policy result.Object) (reaches []reach, err error) {
		var items []T
		if err := decodeStrictly(data, &items); err != nil {
			return nil, err
		}
		reaches = make([]reach, len(items))
		for i, item := range items {
			if reaches[i], err = read(item, policy); err != nil {
				return nil, err
			}
		}
		return reaches, nil
	}
}

func endpointsPeer(selector metav1.LabelSelector, policy result.Object) (reach, error) {
	terms, reserved, err := endpointTerms(&selector)
	if err != nil {
		return reach{}, err
	}
	if len(reserved) > 0 {
		return reach{}, notEvaluated{errors.New("it selects by the label reserved:" + reserved[0].name)}
	}
	if slices.ContainsFunc(terms, func(t term) bool { return t.of == namespaceName || t.of == namespaceLabel }) {
		return reach{peers: podsWith(terms)}, nil
	}
	return reach{peers: podsWith(home(policy), terms)}, nil
}

func entityPeer(entity string, _ result.Object) (reach, error) {
	switch entity {
	case "all":
		return reach{peers: Anyone()}, nil
	case "world":
		return reach{peers: Outside()}, nil
	case "cluster":
		return reach{peers: podsWith().Union(AllNodes()), hostedAPIServer: true}, nil
	case "host", "remote-node":
		return reach{peers: AllNodes(), ownNode: new(entity == "host")}, nil
	case "kube-apiserver":
		// One that is no node is also "world", and keeps its address: see resolveLabels in pkg/ipcache/metadata.go.
		const doubt = "in tunnel mode, Cilium takes what the API server's node sends to a pod for remote-node, not kube-apiserver"
		return reach{peers: Nodes(true), hostedAPIServer: true, unsureOnIngress: doubt}, nil
	case "none":
		return reach{}, nil
	case "world-ipv4", "world-ipv6":
		return reach{}, notEvaluated{fmt.Errorf("what the entity %s holds depends on whether the cluster is dual-stack", entity)}
	case "cluster-mesh", "health", "ingress", "init", "unmanaged":
		return reach{}, notEvaluated{fmt.Errorf("the entity %s is no set of this cluster's pods, nodes or addresses", entity)}
	default:
		return reach{}, fmt.Errorf("there is no entity %q", entity)
	}
}

func cidrPeer(cidr string, policy result.Object) (reach, error) {
	if address, err := netip.ParseAddr(cidr); err == nil {
		cidr = netip.PrefixFrom(address, address.BitLen()).String()
	}
	return cidrSetPeer(cidrRule{CIDR: cidr}, policy)
}

type cidrRule struct {
	CIDR          string   `json:"cidr"`
	Except        []string `json:"except"`
	GroupRef      string   `json:"cidrGroupRef"`
	GroupSelector ignored  `json:"cidrGroupSelector"`
}

func cidrSetPeer(rule cidrRule, _ result.Object) (reach, error) {
	if rule.GroupRef != "" || rule.GroupSelector != nil {
		return reach{}, notEvaluated{errors.New("it uses cidrGroupRef or cidrGroupSelector")}
	}
	block, err := parseBlock(rule.CIDR, rule.Except)
	return Cilium.blockOf(block), err
}

// maxCiliumPorts is how many ports Cilium accepts in one list.
const maxCiliumPorts = 40

func readCiliumPorts(lists []ciliumPorts) (Ports, error) {
	if len(lists) == 0 {
		return AllPorts(), nil
	}
	var each []Ports
	for _, list := range lists {
		if len(list.Ports) > maxCiliumPorts {
			return Ports{}, fmt.Errorf("a list has more than %d ports", maxCiliumPorts)
		}
		for _, port := range list.Ports {
			over := []corev1.Protocol{corev1.Protocol(port.Protocol)}
			if port.Protocol == "" || port.Protocol == "ANY" {
				over = protocols
			}
			name := strings.ToLower(port.Port)
			named := len(validation.IsValidPortName(name)) == 0
			number, err := strconv.ParseUint(port.Port, 0, 16)
			switch {
			case !slices.Contains(protocols, over[0]):
				return Ports{}, notEvaluated{fmt.Errorf("protocol %q is not TCP, UDP, SCTP or ANY", port.Protocol)}
			case !named && err != nil:
				return Ports{}, fmt.Errorf("port %q is neither a name nor a number up to 65535", port.Port)
			case port.EndPort < 0 || port.EndPort > maxPort:
				return Ports{}, fmt.Errorf("endPort %d is not a port", port.EndPort)
			case port.EndPort != 0 && (named || number == 0):
				return Ports{}, notEvaluated{fmt.Errorf("the port %s has an endPort", port.Port)}
			}
			for _, protocol := range over {
				switch {
				case named:
					each = append(each, NamedPort(name, protocol))
				case number == 0:
					each = append(each, Ports{numbers: everyPort(protocol)})
				default:
					each = append(each, PortRange(protocol, int32(number), max(int32(number), port.EndPort)))
				}
			}
		}
	}
	return Ports{}.Union(each...), nil
}
