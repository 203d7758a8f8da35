package names

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

const objects = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: db, namespace: shop}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, status: {podIP: 10.244.0.1}}
---
{apiVersion: v1, kind: Pod, metadata: {name: till, namespace: shop}, status: {podIP: 10.244.0.2}}`

func resolver(t testing.TB) *Resolver {
	read, err := dump.Read("-", strings.NewReader(objects))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return NewResolver(read, netpol.DualStack)
}

// question is one from the pod at 10.244.0.POD, as CoreDNS passes it on.
func question(pod byte, name string, kind dnsmessage.Type) []byte {
	subnet := &dnsmessage.OPTResource{Options: []dnsmessage.Option{{Code: 8, Data: []byte{0, 1, 32, 0, 10, 244, 0, pod}}}}
	packed, _ := (&dnsmessage.Message{
		Questions:   []dnsmessage.Question{{Name: dnsmessage.MustNewName(name + "."), Type: kind, Class: dnsmessage.ClassINET}},
		Additionals: []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: dnsmessage.MustNewName(".")}, Body: subnet}},
	}).Pack()
	return packed
}

// ask tries names until one exists, as a search does, and returns its addresses.
func ask(t *testing.T, r *Resolver, pod byte, kind dnsmessage.Type, names ...string) (addresses []netip.Addr) {
	var reply dnsmessage.Message
	for _, name := range names {
		NewWithT(t).Expect(reply.Unpack(r.reply(t.Context(), question(pod, name, kind)))).To(Succeed())
		if reply.RCode != dnsmessage.RCodeNameError {
			break
		}
	}
	for _, answer := range reply.Answers {
		switch record := answer.Body.(type) {
		case *dnsmessage.AResource:
			addresses = append(addresses, netip.AddrFrom4(record.A))
		case *dnsmessage.AAAAResource:
			addresses = append(addresses, netip.AddrFrom16(record.AAAA))
		}
	}
	return addresses
}

func search(name string) []string {
	return []string{name + ".shop.svc.cluster.local", name + ".svc.cluster.local", name + ".cluster.local", name + ".office.test", name}
}

func TestOnlyTheNameThatAPodAskedForIsAnsweredAndRecorded(t *testing.T) {
	g, r := NewWithT(t), resolver(t)
	for _, inside := range []string{"orders", "orders.shop", "db-0.db", "db-0.db.shop", "a.b.svc", "1.0.0.10.in-addr.arpa"} {
		g.Expect(ask(t, r, 1, dnsmessage.TypeA, search(inside)...)).To(BeEmpty(), inside)
	}
	for _, outside := range []string{"a.test", "a.test.example", "www.example.shop", "wiki.office.test"} {
		g.Expect(ask(t, r, 1, dnsmessage.TypeA, search(outside)...)).To(ConsistOf(WithTransform(r.NameAt, Equal(outside))))
	}
	g.Expect(ask(t, r, 2, dnsmessage.TypeAAAA, "B.Test")).To(ConsistOf(And(Satisfy(netip.Addr.Is6), WithTransform(r.NameAt, Equal("b.test")))))
	g.Expect(ask(t, r, 2, dnsmessage.TypeSRV, "_ldap._tcp.c.test")).To(BeEmpty())

	lookups, err := r.Lookups()
	g.Expect(err).NotTo(HaveOccurred())
	var seen []string
	for _, one := range lookups {
		seen = append(seen, one.Pod.Name+" "+one.Name)
	}
	g.Expect(seen).To(ConsistOf("web a.test", "web a.test.example", "web www.example.shop", "web wiki.office.test", "till b.test", "till _ldap._tcp.c.test"))
	g.Expect(r.Explain(errors.New("not ready"))).To(MatchError(And(HavePrefix("not ready"), ContainSubstring("b.test"), ContainSubstring("no real answer"))))
}

func TestAPodOfADeletedServiceIsNoHostOutside(t *testing.T) {
	g, r := NewWithT(t), resolver(t)
	g.Expect(ask(t, r, 1, dnsmessage.TypeA, search("db-0.db")...)).To(BeEmpty())
	later, err := dump.Read("-", strings.NewReader("{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Namespace, metadata: {name: default}}, "+
		"{apiVersion: v1, kind: Service, metadata: {name: kubernetes, namespace: default}}]}"))
	g.Expect(err).NotTo(HaveOccurred())
	r.cluster = later
	for _, names := range [][]string{search("db-1.db"), search("db-1.db.shop"), search("set-0.set.default"), {"set-1.set.default"}} {
		g.Expect(ask(t, r, 1, dnsmessage.TypeA, names...)).To(BeEmpty(), names[len(names)-1])
	}
}

func TestNoTwoNamesShareAnAddress(t *testing.T) {
	r := resolver(t)
	for _, round := range []string{"first", "again"} {
		for i := range mostNames {
			name := fmt.Sprintf("h%d.test", i)
			if addresses := r.Addresses(name); r.NameAt(addresses[0]) != name || r.NameAt(addresses[1]) != name {
				t.Fatalf("%s: %s has the addresses of %s", round, name, r.NameAt(addresses[0]))
			}
		}
	}
	NewWithT(t).Expect(r.Addresses("one-too-many.test")).To(BeEmpty())
}

func TestAStreamThatEndsLeavesTheRecordInDoubt(t *testing.T) {
	g, r := NewWithT(t), resolver(t)
	ours, agents := net.Pipe()
	go func() {
		_ = json.NewEncoder(agents).Encode(agentapi.Datagram{})
		_ = agents.Close()
	}()
	g.Expect(r.Serve(t.Context(), ours)).To(Succeed())
	g.Eventually(func() error { _, err := r.Lookups(); return err }).Should(MatchError(ContainSubstring("stopped answering")))
}

func FuzzReply(f *testing.F) {
	f.Add(question(1, "a.test", dnsmessage.TypeA))
	r := resolver(f)
	ended, end := context.WithCancel(f.Context())
	end()
	f.Fuzz(func(t *testing.T, payload []byte) {
		if reply := r.reply(ended, payload); reply != nil && string(reply[:2]) != string(payload[:2]) {
			t.Fatal("the reply has another ID")
		}
	})
}
