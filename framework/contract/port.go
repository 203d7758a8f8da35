package contract

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Port is a port number with its protocol. It is written 8443/TCP or 5353/UDP; a bare number is TCP.
// In a path it may also be a range, 8000-8099/TCP, or a name that the target's pod declares, metrics/TCP, and over SCTP.
type Port struct {
	Number   int32
	Protocol corev1.Protocol
	// End is the last number of a range.
	End int32
	// Name takes the place of Number.
	Name string

	// malformed says why what is written is no port. It waits for validation, which knows where in the file that is.
	written, malformed string
}

// TCP returns a TCP port.
func TCP(number int32) Port { return Port{Number: number, Protocol: corev1.ProtocolTCP} }

// UDP returns a UDP port.
func UDP(number int32) Port { return Port{Number: number, Protocol: corev1.ProtocolUDP} }

func notAPort(text string) error {
	return fmt.Errorf("%q is not a port: write a number from 1 to 65535, then /TCP or /UDP", text)
}

var numberOrRange = regexp.MustCompile(`^(\d+)(?:\s*-\s*(\d+))?$`)

func parsePorts(text string) (Port, error) {
	which, protocol, _ := strings.Cut(text, "/")
	which = strings.TrimSpace(which)
	port := Port{Protocol: corev1.Protocol(cmp.Or(strings.ToUpper(strings.TrimSpace(protocol)), "TCP"))}
	if port.Protocol != corev1.ProtocolTCP && port.Protocol != corev1.ProtocolUDP && port.Protocol != corev1.ProtocolSCTP {
		return Port{}, notAPort(text)
	}
	numbers := numberOrRange.FindStringSubmatch(which)
	if numbers == nil {
		// A bare word would more often be a typing error, such as "any" or "null", than a name.
		if protocol == "" || len(validation.IsValidPortName(which)) > 0 {
			return Port{}, fmt.Errorf("%w; a path also takes 8000-8099/TCP or NAME/TCP", notAPort(text))
		}
		port.Name = which
		return port, nil
	}
	first, firstErr := strconv.ParseUint(numbers[1], 10, 16)
	last, lastErr := strconv.ParseUint(cmp.Or(numbers[2], numbers[1]), 10, 16)
	if firstErr != nil || lastErr != nil || first == 0 {
		return Port{}, notAPort(text)
	}
	if last < first {
		return Port{}, fmt.Errorf("the range %q ends before it starts", text)
	}
	port.Number = int32(first)
	if last > first {
		port.End = int32(last)
	}
	return port, nil
}

// Single reports whether this is one TCP or UDP number, which a probe can be sent to.
func (p Port) Single() bool { return p.End == 0 && p.Name == "" && p.Protocol != corev1.ProtocolSCTP }

func (p Port) String() string {
	switch {
	case p.Name != "":
		return fmt.Sprintf("%s/%s", p.Name, p.Protocol)
	case p.End != 0:
		return fmt.Sprintf("%d-%d/%s", p.Number, p.End, p.Protocol)
	default:
		return fmt.Sprintf("%d/%s", p.Number, p.Protocol)
	}
}

// Compare orders ports by number, then protocol.
func (p Port) Compare(other Port) int {
	return cmp.Or(cmp.Compare(p.Number, other.Number), cmp.Compare(p.Protocol, other.Protocol), cmp.Compare(p.End, other.End), cmp.Compare(p.Name, other.Name))
}

// MarshalText implements encoding.TextMarshaler.
func (p Port) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Port) UnmarshalJSON(data []byte) error {
	var err error
	text := strings.Trim(string(data), `"`)
	if *p, err = parsePorts(text); err != nil {
		p.written, p.malformed = text, err.Error()
	}
	return nil
}
