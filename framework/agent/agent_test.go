package agent

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

func connect(t *testing.T) *agentapi.Client {
	ours, theirs := net.Pipe()
	go func() { _ = Serve(theirs, theirs) }()
	client := agentapi.NewClient(ours)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func freeAddress(g Gomega) netip.AddrPort {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(listener.Close()).To(Succeed())
	return netip.MustParseAddrPort(listener.Addr().String())
}

func endings(t *testing.T, client *agentapi.Client, dials ...agentapi.Dial) []agentapi.Ending {
	got := make([]agentapi.Ending, len(dials))
	_, err := client.Ask(t.Context(), agentapi.Request{Dials: dials, Timeout: time.Second}, func(outcome agentapi.Outcome) { got[outcome.Index] = outcome.Ending })
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return got
}

func TestACanaryAnswersForAsLongAsItsStreamLasts(t *testing.T) {
	g, target, source := NewWithT(t), connect(t), connect(t)
	address := freeAddress(g)
	tcp, udp := agentapi.Socket{Network: "tcp", Address: address}, agentapi.Socket{Network: "udp", Address: address}
	both := func() []agentapi.Ending { return endings(t, source, agentapi.Dial{To: tcp}, agentapi.Dial{To: udp}) }

	g.Expect(both()).To(HaveEach(agentapi.Refused))
	g.Expect(target.Ask(t.Context(), agentapi.Request{Listen: []agentapi.Socket{tcp, udp}}, nil)).To(HaveField("Unbound", HaveEach("")))
	g.Expect(both()).To(HaveEach(agentapi.Answered))
	g.Expect(target.Close()).To(Succeed())
	g.Eventually(both).WithTimeout(10 * time.Second).Should(HaveEach(agentapi.Refused))
	g.Expect(target.Ask(t.Context(), agentapi.Request{}, nil)).Error().To(MatchError(ContainSubstring("stream ended")))
}

func TestAPortInUseIsNeitherTakenNorSentFrom(t *testing.T) {
	g, client := NewWithT(t), connect(t)
	mute, err := net.ListenPacket("udp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = mute.Close() }()
	socket := agentapi.Socket{Network: "udp", Address: netip.MustParseAddrPort(mute.LocalAddr().String())}

	g.Expect(client.Ask(t.Context(), agentapi.Request{Listen: []agentapi.Socket{socket}}, nil)).To(HaveField("Unbound", ConsistOf(ContainSubstring("in use"))))
	g.Expect(endings(t, client, agentapi.Dial{To: socket}, agentapi.Dial{To: socket, SourcePort: socket.Address.Port()})).To(Equal([]agentapi.Ending{agentapi.Silent, agentapi.PortBusy}))
}

func TestEachConnectionIsAStreamOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = listener.Close() }()
	go func() { _ = serveEach(listener, greetAndServe) }()
	open := func() *agentapi.Client {
		connection, err := net.Dial("tcp", listener.Addr().String())
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { _ = connection.Close() })
		g.Expect(connection.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		g.Expect(io.ReadAll(io.LimitReader(connection, int64(len(agentapi.Greeting))))).To(BeEquivalentTo(agentapi.Greeting))
		return agentapi.NewClient(connection)
	}
	target, source, socket := open(), open(), agentapi.Socket{Network: "tcp", Address: freeAddress(g)}
	dial := func() []agentapi.Ending { return endings(t, source, agentapi.Dial{To: socket}) }

	g.Expect(target.Ask(t.Context(), agentapi.Request{Listen: []agentapi.Socket{socket}}, nil)).To(HaveField("Unbound", HaveEach("")))
	g.Expect(dial()).To(HaveEach(agentapi.Answered))
	g.Expect(target.Close()).To(Succeed())
	g.Eventually(dial).WithTimeout(10 * time.Second).Should(HaveEach(agentapi.Refused))
}

func TestACancelledDialEndsWithNoFurtherRequest(t *testing.T) {
	g, client := NewWithT(t), connect(t)
	mute, err := net.ListenPacket("udp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = mute.Close() }()
	ctx, hangUp := context.WithCancel(t.Context())
	var source net.Addr
	go func() {
		defer hangUp()
		_, source, _ = mute.ReadFrom(make([]byte, 1))
	}()
	dial := agentapi.Dial{To: agentapi.Socket{Network: "udp", Address: netip.MustParseAddrPort(mute.LocalAddr().String())}}
	g.Expect(client.Ask(ctx, agentapi.Request{Dials: []agentapi.Dial{dial}, Timeout: time.Hour}, nil)).Error().To(MatchError(context.Canceled))

	g.Eventually(func() error {
		freed, err := net.ListenPacket("udp", source.String())
		if err != nil {
			return err
		}
		return freed.Close()
	}).WithTimeout(10 * time.Second).Should(Succeed())
}

func TestAHandshakeGivesTheChainOrTheCause(t *testing.T) {
	g, client := NewWithT(t), connect(t)
	server := httptest.NewUnstartedServer(nil)
	server.TLS, server.Config.ErrorLog = &tls.Config{MinVersion: tls.VersionTLS13}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	offer := func(address netip.AddrPort) (agentapi.Reply, error) {
		return client.Ask(t.Context(), agentapi.Request{Handshake: &agentapi.Handshake{Address: address}, Timeout: 10 * time.Second}, nil)
	}
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	g.Expect(offer(address)).To(HaveField("Chain", ConsistOf(Equal(server.Certificate().Raw))))
	g.Expect(offer(freeAddress(g))).To(HaveField("Error", ContainSubstring("refused")))
}

func TestSocketsOnLoopbackAreListedApart(t *testing.T) {
	table := `  sl  local_address rem_address   st
   0: 00000000:1F91 00000000:0000 0A
   1: 0100007F:1F92 00000000:0000 0A
   2: 0501F40A:1F93 0601F40A:9C40 01
   3: 0501F40A:1F94 00000000:0000 0A
`
	reachable, local := parseSockets("tcp", table)
	NewWithT(t).Expect(local).To(ConsistOf(agentapi.Socket{Network: "tcp", Address: netip.MustParseAddrPort("127.0.0.1:8082")}))
	NewWithT(t).Expect(reachable).To(Equal([]agentapi.Socket{
		{Network: "tcp", Address: netip.MustParseAddrPort("0.0.0.0:8081")}, {Network: "tcp", Address: netip.MustParseAddrPort("10.244.1.5:8084")},
	}))
}

func TestTheRegistryServesWhatWasPublished(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	image, _ := random.Image(1024, 2)
	g.Expect(oci.Registry(dir).PublishTagged("pause", "1", image)).To(Succeed())
	server := httptest.NewServer(registry(os.DirFS(dir)))
	defer server.Close()
	digest, _ := image.Digest()
	for _, suffix := range []string{":1", "@" + digest.String()} {
		reference, _ := name.ParseReference(strings.TrimPrefix(server.URL, "http://") + "/pause" + suffix)
		pulled, err := remote.Image(reference)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(validate.Image(pulled)).To(Succeed())
		g.Expect(pulled.Digest()).To(Equal(digest))
	}
}

func TestARelayGreetsOrSaysWhyItCannot(t *testing.T) {
	g, socket := NewWithT(t), filepath.Join(t.TempDir(), "s")
	relayed := func() ([]byte, error) {
		ours, theirs := net.Pipe()
		go func() {
			greetAndRelay(theirs, socket)
			_ = theirs.Close()
		}()
		return io.ReadAll(ours)
	}
	g.Expect(relayed()).To(HavePrefix("dial unix " + socket))

	server, err := net.Listen("unix", socket)
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = server.Close() }()
	go func() { _ = serveEach(server, func(client net.Conn) { _, _ = client.Write([]byte("drops")) }) }()
	g.Expect(relayed()).To(BeEquivalentTo(agentapi.Greeting + "drops"))
}
