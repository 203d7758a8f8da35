package explain

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// port is a number or a name, or neither for every port. Its protocol is empty if none was given.
type port struct {
	number   int32
	name     string
	protocol corev1.Protocol
}

var protocols = []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}

// parsePort takes the protocol on either side, as in 8080/TCP and tcp/8080.
func parsePort(text string) (p port, err error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/: ", r) })
	for i := len(parts) - 1; i >= 0 && len(parts) == 2; i-- {
		if protocol := corev1.Protocol(strings.ToUpper(parts[i])); slices.Contains(protocols, protocol) {
			p.protocol, parts = protocol, slices.Delete(parts, i, i+1)
		}
	}
	if text == "" {
		return p, nil
	}
	if len(parts) == 1 {
		if number, err := strconv.ParseUint(parts[0], 10, 16); err == nil && number > 0 {
			p.number = int32(number)
			return p, nil
		}
		if len(validation.IsDNS1123Label(parts[0])) == 0 && strings.Trim(parts[0], "0123456789-") != "" {
			p.name = parts[0]
			return p, nil
		}
	}
	return p, fmt.Errorf("%q is not a port: write a number from 1 to 65535 or a name, then /TCP, /UDP or /SCTP", text)
}

// cutPort takes the port off a target such as svc/front:80 or [2001:db8::1]:443.
func cutPort(target string) (rest, port string, found bool) {
	address, _ := netip.ParseAddr(strings.Trim(target, "[]"))
	block, _ := netip.ParsePrefix(target)
	at := strings.LastIndex(target, ":")
	if address.IsValid() || block.IsValid() || at <= 0 {
		return target, "", false
	}
	return target[:at], target[at+1:], true
}

func (p port) every() bool { return p.number == 0 && p.name == "" }

func (p port) String() string {
	if p.name != "" {
		return strings.TrimSuffix(p.name+"/"+string(p.protocol), "/")
	}
	return fmt.Sprintf("%d/%s", p.number, workload.OrTCP(p.protocol))
}

func (p port) matches(name string, number int32, protocol corev1.Protocol) bool {
	return (p.number == number || p.name != "" && p.name == name) && cmp.Or(p.protocol, workload.OrTCP(protocol)) == workload.OrTCP(protocol)
}

// on turns a name into the number that a pod declares for it.
func (p port) on(pod netpol.Endpoint) (resolved port, found bool) {
	if p.name == "" {
		return port{number: p.number, protocol: workload.OrTCP(p.protocol)}, true
	}
	for _, declared := range pod.Ports {
		if p.matches(declared.Name, declared.ContainerPort, declared.Protocol) {
			return port{number: declared.ContainerPort, protocol: workload.OrTCP(declared.Protocol)}, true
		}
	}
	return p, false
}

func declaredPorts(pod netpol.Endpoint) string {
	var names []string
	for _, declared := range pod.Ports {
		names = append(names, describePort(declared.Name, declared.ContainerPort, declared.Protocol))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func describePort(name string, number int32, protocol corev1.Protocol) string {
	return strings.TrimSpace(fmt.Sprintf("%s %d/%s", name, number, workload.OrTCP(protocol)))
}
