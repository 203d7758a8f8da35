package agent

import (
	"math"

	"golang.org/x/sys/unix"
)

// emptyLocalReplies has the kernel cut each datagram that came over the loopback down to its header.
// A mesh's DNS proxy answers under the address that was asked, so nothing else tells its reply from the server's.
func emptyLocalReplies(socket int) error {
	const (
		// deviceType is SKF_AD_OFF + SKF_AD_HATYPE of linux/filter.h.
		deviceType = 0xfffff000 + 28
		udpHeader  = 8
	)
	program := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: deviceType},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.ARPHRD_LOOPBACK, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: udpHeader},
		{Code: unix.BPF_RET | unix.BPF_K, K: math.MaxInt32},
	}
	return unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
}
