package agent

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// The states, in /proc/net, of a socket that waits for peers.
var waitingState = map[string]string{"tcp": "0A", "udp": "07"}

func listening() agentapi.Reply {
	var reply agentapi.Reply
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		content, err := os.ReadFile("/proc/net/" + table)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return failure(err)
		}
		reachable, local := parseSockets(table[:3], string(content))
		reply.Listening, reply.Local = append(reply.Listening, reachable...), append(reply.Local, local...)
	}
	return reply
}

// parseSockets returns the waiting sockets of a /proc/net table: those that another host could reach, and those on loopback.
func parseSockets(network, table string) (reachable, local []agentapi.Socket) {
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[3] != waitingState[network] {
			continue
		}
		if socket := (agentapi.Socket{Network: network, Address: parseAddress(fields[1])}); socket.Address.Addr().IsLoopback() {
			local = append(local, socket)
		} else {
			reachable = append(reachable, socket)
		}
	}
	return reachable, local
}

func parseAddress(field string) netip.AddrPort {
	hexAddress, hexPort, _ := strings.Cut(field, ":")
	words, _ := hex.DecodeString(hexAddress)
	for at := 0; at+4 <= len(words); at += 4 {
		binary.BigEndian.PutUint32(words[at:], binary.NativeEndian.Uint32(words[at:]))
	}
	address, _ := netip.AddrFromSlice(words)
	port, _ := strconv.ParseUint(hexPort, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

// hasSocketTo reports whether a TCP socket of this pod has an address as its peer.
func hasSocketTo(peer netip.AddrPort) (bool, error) {
	for _, table := range []string{"tcp", "tcp6"} {
		content, err := os.ReadFile("/proc/net/" + table)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return false, err
		}
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) > 2 && parseAddress(fields[2]) == peer {
				return true, nil
			}
		}
	}
	return false, nil
}

func peakKiB() (peak int) {
	status, _ := os.ReadFile("/proc/self/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &peak)
	return peak
}
