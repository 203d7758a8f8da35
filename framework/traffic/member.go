package traffic

import (
	"context"
	"crypto/x509"
	"errors"
	"net/netip"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
)

// Member is one pod, node or host of a party, from inside which a spec can speak real protocols.
type Member struct{ member *party.Member }

// Members returns the members of parties or groups. It skips the spec if the cluster has none of them,
// but a restricted party that is absent from a cluster of wireproof's makes it inconclusive.
func Members(ctx context.Context, parties ...string) []Member {
	ginkgo.GinkgoHelper()
	suite.Cluster()
	var members []Member
	var absent []string
	names := suite.Contract().Expand(parties...)
	found, err := prover().Observer.Members(ctx, names)
	suite.Must(err)
	for _, name := range names {
		for _, member := range found[name] {
			switch {
			case member.Kind == party.Template:
				absent = append(absent, member.Note())
			case member.Absent == "":
				members = append(members, Member{member})
			case !member.Excused, suite.Contract().Parties[name].Restricted && suite.OwnCluster():
				suite.Must(errors.New(member.Absent))
			default:
				absent = append(absent, member.Absent)
			}
		}
	}
	if len(members) == 0 {
		suite.NotApplicable(strings.Join(absent, "; "))
	}
	return members
}

// String is NAMESPACE/POD, or the name of a node or host.
func (m Member) String() string { return m.member.Name }

// Node is the node that the member runs on.
func (m Member) Node() string { return m.member.Node }

// At returns a port of the member's primary address.
func (m Member) At(port contract.Port) netip.AddrPort { return m.member.At(port) }

// AtEach is At for each of the member's IP families.
func (m Member) AtEach(port contract.Port) (addresses []netip.AddrPort) {
	for _, seen := range m.member.InEachFamily() {
		addresses = append(addresses, seen.At(port))
	}
	return addresses
}

// ServiceAddress returns the primary address of a Service, which must have a ready endpoint.
func ServiceAddress(ctx context.Context, service contract.Service) netip.AddrPort {
	ginkgo.GinkgoHelper()
	addresses, err := network().ServiceAddresses(ctx, service)
	suite.Must(err)
	return addresses[0]
}

func (m Member) ask(ctx context.Context, request agentapi.Request) agentapi.Reply {
	ginkgo.GinkgoHelper()
	request.Timeout = wait.Scaled(wait.Exchange)
	// A wait's deadline must not make the agent look dead.
	reply, err := network().Ask(context.WithoutCancel(ctx), m.member, request)
	suite.Must(err)
	return reply
}

// Resolve asks one DNS server, over "udp" or "tcp", for the addresses of a name in each family that the member has.
func (m Member) Resolve(ctx context.Context, network string, server netip.AddrPort, name string) ([]netip.Addr, error) {
	reply := m.ask(ctx, agentapi.Request{Resolve: m.member.Question(agentapi.Socket{Network: network, Address: server}, name)})
	return reply.Addresses, reply.Err()
}

// Handshake returns the chain that a server presents, unverified.
func (m Member) Handshake(ctx context.Context, server netip.AddrPort, serverName string) ([]*x509.Certificate, error) {
	reply := m.ask(ctx, agentapi.Request{Handshake: &agentapi.Handshake{Address: server, ServerName: serverName}})
	return reply.Certificates()
}

// Request is an HTTPS GET that verifies its server against PEM roots.
type Request struct {
	URL        string
	ServerName string
	Roots      []byte
	Token      string
}

// Get returns the status and body of the response.
func (m Member) Get(ctx context.Context, request Request) (int, string, error) {
	reply := m.ask(ctx, agentapi.Request{HTTP: &agentapi.HTTP{URL: request.URL, ServerName: request.ServerName, Roots: request.Roots, Token: request.Token}})
	return reply.Status, reply.Body, reply.Err()
}
