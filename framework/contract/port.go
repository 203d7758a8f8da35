package contract

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Port is a port number with its protocol. It is written 8443/TCP or 5353/UDP; a bare number is TCP.
type Port struct {
	Number   int32
	Protocol corev1.Protocol
	// malformed keeps text that is no port until validation, which knows where in the file it was.
	malformed string
}

// TCP returns a TCP port.
func TCP(number int32) Port { return Port{Number: number, Protocol: corev1.ProtocolTCP} }

// UDP returns a UDP port.
func UDP(number int32) Port { return Port{Number: number, Protocol: corev1.ProtocolUDP} }

// ParsePort reads a port as users write it.
func ParsePort(text string) (Port, error) {
	digits, protocol, _ := strings.Cut(strings.ToUpper(text), "/")
	number, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 16)
	port := Port{Number: int32(number), Protocol: corev1.Protocol(cmp.Or(strings.TrimSpace(protocol), "TCP"))}
	if err != nil || number == 0 || (port.Protocol != corev1.ProtocolTCP && port.Protocol != corev1.ProtocolUDP) {
		return Port{}, fmt.Errorf("%q is not a port: write a number from 1 to 65535, then /TCP or /UDP", text)
	}
	return port, nil
}

func (p Port) String() string { return fmt.Sprintf("%d/%s", p.Number, p.Protocol) }

// Compare orders ports by number, then protocol.
func (p Port) Compare(other Port) int {
	return cmp.Or(cmp.Compare(p.Number, other.Number), cmp.Compare(p.Protocol, other.Protocol))
}

// MarshalText implements encoding.TextMarshaler.
func (p Port) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Port) UnmarshalJSON(data []byte) error {
	var err error
	if *p, err = ParsePort(strings.Trim(string(data), `"`)); err != nil {
		p.malformed = err.Error()
	}
	return nil
}
