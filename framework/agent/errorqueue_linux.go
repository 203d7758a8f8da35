package agent

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// errorQueue holds the ICMP errors that a socket got. It has a descriptor of its own, since a dial that fails closes its socket.
type errorQueue struct {
	fd   int
	kept bool
}

func (q *errorQueue) keep(network string, raw syscall.RawConn) error {
	level, option := unix.SOL_IP, unix.IP_RECVERR
	if strings.HasSuffix(network, "6") {
		level, option = unix.SOL_IPV6, unix.IPV6_RECVERR
	}
	return withDescriptor(raw, func(fd int) (err error) {
		q.close()
		if err = unix.SetsockoptInt(fd, level, option, 1); err == nil {
			q.fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
			q.kept = err == nil
		}
		return err
	})
}

func (q *errorQueue) close() {
	if q.kept {
		_ = unix.Close(q.fd)
	}
	q.kept = false
}

func (q *errorQueue) hasReject(dialled agentapi.Socket) bool {
	if !q.kept {
		return false
	}
	control := make([]byte, 256)
	_, size, _, _, err := unix.Recvmsg(q.fd, make([]byte, 1), control, unix.MSG_ERRQUEUE|unix.MSG_DONTWAIT)
	if err != nil {
		return false
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	return slices.ContainsFunc(messages, func(message unix.SocketControlMessage) bool { return isReject(message.Data, dialled) })
}

// icmp is an error's origin, type and code.
type icmp [3]uint8

var (
	portUnreachable = []icmp{{unix.SO_EE_ORIGIN_ICMP, 3, 3}, {unix.SO_EE_ORIGIN_ICMP6, 1, 4}}
	prohibited      = []icmp{{unix.SO_EE_ORIGIN_ICMP, 3, 9}, {unix.SO_EE_ORIGIN_ICMP, 3, 10}, {unix.SO_EE_ORIGIN_ICMP, 3, 13}, {unix.SO_EE_ORIGIN_ICMP6, 1, 1}}
)

// isReject reads a sock_extended_err, which the address of its sender follows. A host or a network that is unreachable is no reject.
func isReject(data []byte, dialled agentapi.Socket) bool {
	var ofIPv4 struct {
		unix.SockExtendedErr
		Sender unix.RawSockaddrInet4
	}
	var ofIPv6 struct {
		unix.SockExtendedErr
		Sender unix.RawSockaddrInet6
	}
	if _, err := binary.Decode(data, binary.NativeEndian, &ofIPv4); err != nil {
		return false
	}
	sender := netip.AddrFrom4(ofIPv4.Sender.Addr)
	if _, err := binary.Decode(data, binary.NativeEndian, &ofIPv6); err == nil {
		sender = netip.AddrFrom16(ofIPv6.Sender.Addr)
	}
	kind := icmp{ofIPv4.Origin, ofIPv4.Type, ofIPv4.Code}
	asClosedPort := dialled.Network == "udp" && sender == dialled.Address.Addr()
	return slices.Contains(prohibited, kind) || slices.Contains(portUnreachable, kind) && !asClosedPort
}
