package flows

import (
	"testing"

	"github.com/cilium/cilium/api/v1/flow"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
)

func TestAHostHasTheNameThatWeOrHubbleKnowForSure(t *testing.T) {
	p, seen := places{resolver: names.NewResolver(nil, netpol.IPv4Only)}, log{}
	p.addRanges([]string{"10.244.0.0/16"})
	call := func(to string, port uint32, names ...string) {
		event := tcp("10.244.1.1", to, port, &flow.TCPFlags{SYN: true}, false)
		event.DestinationNames = names
		seen.add("worker", event)
	}
	call(p.resolver.Addresses("a.test")[0].String(), 1)
	call(p.resolver.Addresses("b.test")[0].String(), 2, "stale.test")
	call("192.0.2.1", 3, "c.test")
	call("192.0.2.2", 4, "d.test", "e.test")
	call("10.244.2.2", 5, "f.test")
	hosts := map[int32]string{}
	for _, one := range p.connections(seen) {
		hosts[one.Port.Number] = one.To.Host
	}
	NewWithT(t).Expect(hosts).To(Equal(map[int32]string{1: "a.test", 2: "b.test", 3: "c.test", 4: "", 5: ""}))
}
