package draft_test

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
)

func TestEachHostGetsItsOwnPortsAndAnAddressSaysThatItsNameIsNotKnown(t *testing.T) {
	host := func(name, address string) flows.End {
		return flows.End{Endpoint: netpol.Endpoint{External: true, Host: name, IP: netip.MustParseAddr(address)}}
	}
	g, text := NewWithT(t), learn(t, 1, func(manager flows.End) []flows.Connection {
		return []flows.Connection{
			{From: manager, To: host("a-b.test", "198.18.0.1"), Port: contract.TCP(443)},
			{From: manager, To: host("a.b.test", "198.18.0.2"), Port: contract.TCP(25)},
		}
	})
	learned, err := contract.Parse("learned", []byte(text))
	g.Expect(err).NotTo(HaveOccurred(), text)
	ports := map[string][]contract.Port{}
	for _, path := range learned.Allow {
		for _, name := range learned.HostsIn(path.To...) {
			ports[name] = path.Ports
		}
	}
	g.Expect(ports).To(Equal(map[string][]contract.Port{"a-b.test": {contract.TCP(443)}, "a.b.test": {contract.TCP(25)}}))
	g.Expect(text).To(And(ContainSubstring("NAME NOT KNOWN: manager called 192.0.2.7"), Not(ContainSubstring("198.18"))))
}
