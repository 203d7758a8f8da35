// Package names answers the cluster's questions for hosts outside it. Each name gets an address of its own on our outside host,
// so a call shows which name it was for. No question is passed on.
package names

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

// mostNames bounds the names that are answered, and the lookups that are kept.
const mostNames = 10_000

// Range holds the addresses that names get in a family. It is set aside for tests, and is not private, so a rule for public addresses holds it.
func Range(family corev1.IPFamily) netip.Prefix {
	if family == corev1.IPv6Protocol {
		return netip.MustParsePrefix("2001:2::/112")
	}
	return netip.MustParsePrefix("198.18.0.0/16")
}

// Resolver is the upstream of the cluster's DNS. A nil one has been asked nothing.
type Resolver struct {
	cluster client.Reader
	stack   netpol.Stack

	mutex sync.Mutex
	// names has each under the last two bytes of its addresses.
	names map[uint16]string
	// searched says when each name was last tried with the cluster's domain behind it.
	searched map[string]time.Time
	// services has every one that was seen, as NAME and as NAME.NAMESPACE.
	services map[string]bool
	lookups  map[lookup]func() *corev1.Pod
	// fault is why some lookups may have gone unanswered.
	fault error
}

// NewResolver returns one for a cluster.
func NewResolver(cluster client.Reader, stack netpol.Stack) *Resolver {
	return &Resolver{
		cluster: cluster, stack: stack,
		names: map[uint16]string{}, searched: map[string]time.Time{}, services: map[string]bool{}, lookups: map[lookup]func() *corev1.Pod{},
	}
}

// Serve answers the questions that an agent relays, from when it returns until the stream ends.
func (r *Resolver) Serve(ctx context.Context, stream io.ReadWriter) error {
	questions, answers := json.NewDecoder(stream), json.NewEncoder(stream)
	if err := questions.Decode(&agentapi.Datagram{}); err != nil {
		return fmt.Errorf("the outside host does not take questions: %w", err)
	}
	go func() {
		var err error
		for err == nil {
			var datagram agentapi.Datagram
			if err = questions.Decode(&datagram); err != nil {
				break
			}
			if datagram.Payload = r.reply(ctx, datagram.Payload); datagram.Payload != nil {
				err = answers.Encode(datagram)
			}
		}
		r.fail(fmt.Errorf("the outside host stopped answering: %w", err))
	}()
	return nil
}

func (r *Resolver) fail(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.fault = err
}

// Addresses returns a name's, one in each family. They depend on the name, since pods and Cilium remember them from run to run.
func (r *Resolver) Addresses(name string) (addresses []netip.Addr) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	slot := uint16(crc32.ChecksumIEEE([]byte(name)))
	for r.names[slot] != "" && r.names[slot] != name || slot == 0 || slot == 0xffff {
		slot++
	}
	if r.names[slot] == "" && len(r.names) == mostNames {
		return nil
	}
	r.names[slot] = name
	for _, family := range r.stack.Families() {
		bytes := Range(family).Addr().AsSlice()
		address, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint16(bytes[:len(bytes)-2], slot))
		addresses = append(addresses, address)
	}
	return addresses
}

// NameAt returns the name that has an address, if one does.
func (r *Resolver) NameAt(address netip.Addr) string {
	if r == nil || !Range(netpol.FamilyOf(address)).Contains(address) {
		return ""
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	bytes := address.AsSlice()
	return r.names[binary.BigEndian.Uint16(bytes[len(bytes)-2:])]
}
