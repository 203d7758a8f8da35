package scan

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

func TestAGeneratedServerIsSeenAsItWasConfigured(t *testing.T) {
	random, pairs := rand.New(rand.NewPCG(27, 1)), []tls.Certificate{rsaPair(), ecdsaPair("ecdsa.test")}
	groups := []tlsname.Group{23, 24, 25, 29, 4587, 4588, 4589}
	for range 25 {
		config := &tls.Config{Certificates: pairs, MinVersion: tls.VersionTLS10 + uint16(random.IntN(4))}
		config.MaxVersion = max(config.MinVersion, tls.VersionTLS10+uint16(random.IntN(5)))
		config.MaxVersion = min(config.MaxVersion, tls.VersionTLS13)
		want := scanned.Port{}
		for _, group := range groups {
			if group == tlsname.P256 || random.IntN(2) == 0 {
				config.CurvePreferences = append(config.CurvePreferences, tls.CurveID(group))
				if group.In(tlsname.Version(config.MaxVersion)) {
					want.Groups = append(want.Groups, group)
				}
			}
		}
		var chosen []*tls.CipherSuite
		for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
			always := suite.ID>>8 == 0x13 || suite.ID == tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA || suite.ID == tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA
			if always || random.IntN(3) == 0 {
				chosen, config.CipherSuites = append(chosen, suite), append(config.CipherSuites, suite.ID)
			}
		}
		for version := config.MinVersion; version <= config.MaxVersion; version++ {
			accepted := scanned.Version{Version: tlsname.Version(version)}
			for _, suite := range chosen {
				if slices.Contains(suite.SupportedVersions, version) {
					accepted.Suites = with(accepted.Suites, tlsname.Suite(suite.ID))
				}
			}
			want.Versions = append(want.Versions, accepted)
		}

		g, got := NewWithT(t), scanOf(t, serveTLS(t, config))
		g.Expect(got.Unclear + got.PagesUnclear).To(BeEmpty())
		g.Expect(got.Versions).To(Equal(want.Versions))
		g.Expect(got.Groups).To(Equal(want.Groups))
		g.Expect(leavesOf(got)).To(Equal([]string{"ecdsa.test", "rsa.test"}))
	}
}

func TestTheCertificateIsReadWithAnyOneGroup(t *testing.T) {
	for _, group := range []tlsname.Group{23, 24, 25, 29, 4587, tlsname.X25519MLKEM768, 4589} {
		config := &tls.Config{Certificates: []tls.Certificate{rsaPair()}, MinVersion: tls.VersionTLS13, CurvePreferences: []tls.CurveID{tls.CurveID(group)}}
		g, got := NewWithT(t), scanOf(t, serveTLS(t, config))
		g.Expect(got).To(And(HaveField("Unclear", ""), HaveField("Groups", ConsistOf(group))))
		g.Expect(got.Chains).To(ConsistOf(ConsistOf(And(
			HaveField("Key", "RSA"), HaveField("KeyBits", 1024), HaveField("Signature", "SHA256-RSA"),
			HaveField("Subject", "CN=rsa.test"), HaveField("NotAfter", expiry), HaveField("SelfIssued", true),
		))))
	}
}

func TestWhatAServerKeepsForOneNameIsSeen(t *testing.T) {
	g := NewWithT(t)
	byName := map[string]*tls.Config{
		"new.svc":  {Certificates: []tls.Certificate{ecdsaPair("new")}},
		"old.svc":  {Certificates: []tls.Certificate{ecdsaPair("old")}, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10},
		"same.svc": {Certificates: []tls.Certificate{ecdsaPair("same")}, MaxVersion: tls.VersionTLS12},
	}
	address := serveTLS(t, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if config := byName[hello.ServerName]; config != nil {
			return config, nil
		}
		return nil, errors.New("no such name")
	}})

	got := scanOf(t, address, "unknown.svc", "new.svc", "old.svc", "same.svc")
	g.Expect(got.Unclear + got.PagesUnclear).To(BeEmpty())
	g.Expect(versionsOf(got)).To(Equal([]tlsname.Version{tlsname.TLS10, tlsname.TLS12, tlsname.TLS13}))
	g.Expect(leavesOf(got)).To(ConsistOf("new", "old", "same"))
	g.Expect(scanOf(t, address)).To(And(HaveField("Speaks", scanned.TLS), HaveField("Unclear", "it refused every hello")))
}

func TestAskingForACertificateIsToldFromRequiringOne(t *testing.T) {
	wants := map[tls.ClientAuthType]scanned.ClientCertificate{
		tls.NoClientCert:               "",
		tls.RequestClientCert:          scanned.Asked,
		tls.VerifyClientCertIfGiven:    scanned.Asked,
		tls.RequireAnyClientCert:       scanned.Required,
		tls.RequireAndVerifyClientCert: scanned.Required,
	}
	for auth, want := range wants {
		for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
			g, got := NewWithT(t), scanOf(t, serveTLS(t, &tls.Config{ClientAuth: auth, MinVersion: version, MaxVersion: version}))
			g.Expect(got.ClientCertificate).To(Equal(want), "%s in %x", auth, version)
			g.Expect(got.Unclear + got.PagesUnclear).To(BeEmpty())
			g.Expect(leavesOf(got)).To(HaveLen(1))
			hasNoPages := len(got.Pages) == 0
			g.Expect(hasNoPages).To(Equal(want == scanned.Required))
		}
	}
}

func TestACertificateIsNotRequiredIfOneNameNeedsNone(t *testing.T) {
	strict := &tls.Config{Certificates: []tls.Certificate{ecdsaPair("strict")}, ClientAuth: tls.RequireAnyClientCert}
	address := serveTLS(t, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		return map[string]*tls.Config{"web.svc": strict}[hello.ServerName], nil
	}})
	NewWithT(t).Expect(scanOf(t, address, "web.svc")).To(And(HaveField("ClientCertificate", scanned.Asked), HaveField("Pages", Not(BeEmpty()))))
}

func TestNoFailureIsTakenForARefusal(t *testing.T) {
	server := serveTLS(t, &tls.Config{MinVersion: tls.VersionTLS10})
	var internalErrors atomic.Int32
	failures := map[string]func(*net.TCPConn) bool{
		"reset the connection":  func(client *net.TCPConn) bool { return client.SetLinger(0) == nil },
		"closed the connection": func(*net.TCPConn) bool { return true },
		"no answer in time":     func(client *net.TCPConn) bool { hang(client); return true },
		"was not valid": func(client *net.TCPConn) bool {
			_, _ = client.Write([]byte{handshakeRecord, 3, 1, 0, 70, serverHello})
			return true
		},
		"one way and then in another": func(client *net.TCPConn) bool {
			// These are the first hello, and one for each family of its suites.
			if internalErrors.Add(1) > 1+int32(len(familiesOf(suitesIn[tlsname.TLS10]))) {
				return false
			}
			_, _ = client.Write([]byte{alertRecord, 3, 1, 0, 2, 2, byte(internalError)})
			return true
		},
	}
	for cause, fail := range failures {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			address := inFrontOf(t, server, func(client *net.TCPConn, words []byte) bool { return isHelloOf(tlsname.TLS10, words) && fail(client) })
			got := scanWithin(t, 3*time.Second, Target{Address: address})
			NewWithT(t).Expect(got.Unclear).To(And(ContainSubstring("TLS 1.0 hello"), ContainSubstring(cause)))
			NewWithT(t).Expect(versionsOf(got)).To(ContainElement(tlsname.TLS11), "the other questions are still asked")
		})
	}
}

// withoutAlerts closes where the server would send one, as Python's asyncio does.
func withoutAlerts(to io.Writer, from io.Reader) {
	first := make([]byte, 4096)
	if size, _ := from.Read(first); size > 0 && first[0] != alertRecord && !bytes.Contains(first[:size], []byte{encryptedRecord, 3, 3, 0, 19}) {
		_, _ = to.Write(first[:size])
		unchanged(to, from)
	}
}

func TestAServerThatAlwaysRefusesByClosingIsClearOnlyWhileItIsFit(t *testing.T) {
	g, server := NewWithT(t), serveTLS(t, &tls.Config{MinVersion: tls.VersionTLS11})
	var left atomic.Int32
	address := serve(t, func(client *net.TCPConn) {
		if words := firstWords(client); !isHello(words) || left.Add(-1) >= 0 {
			relay(client, words, server, withoutAlerts)
		}
	})
	left.Store(1000)
	g.Expect(scanOf(t, address)).To(Equal(scanOf(t, server)))
	left.Store(3)
	g.Expect(scanOf(t, address).Unclear).To(ContainSubstring("one way and then in another"))
}

func TestRecordsMayBeSplitOrJoined(t *testing.T) {
	server := serveTLS(t, &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS12, ClientAuth: tls.RequestClientCert})
	want := scanOf(t, server)
	for _, size := range []int{1, 7, 1 << 14} {
		recut := func(to io.Writer, from io.Reader) {
			var messages []byte
			for records := recordsOf(from); !bytes.HasSuffix(messages, []byte{serverHelloDone, 0, 0, 0}); {
				message, err := records.next()
				if err != nil {
					_, _ = to.Write([]byte{alertRecord, 3, 1, 0, 2, 2, 40})
					return
				}
				messages = append(messages, message...)
			}
			// A warning, such as that of an unknown name, refuses nothing.
			cut := []byte{alertRecord, 3, 1, 0, 2, 1, 112}
			for part := range slices.Chunk(messages, size) {
				cut = slices.Concat(cut, []byte{handshakeRecord, 3, 1}, sized(2, part))
			}
			_, _ = to.Write(cut)
		}
		got := scanOf(t, serve(t, func(client *net.TCPConn) { relay(client, nil, server, recut) }))
		got.Protocol, got.Pages, got.PagesUnclear = want.Protocol, want.Pages, want.PagesUnclear
		NewWithT(t).Expect(got).To(Equal(want))
	}
}

// ancient answers in SSL 3.0 with the first suite that it has among those that it reads, and with a DHE prime of 512 bits.
// If the failing suite comes before that, it gives an internal error.
func ancient(reads int, failing tlsname.Suite, has []tlsname.Suite) func(*net.TCPConn) {
	return func(client *net.TCPConn) {
		words := fieldsOf(firstWords(client))
		words.take(5 + 4 + 2 + 32)
		words.sized(1)
		answer := []byte{alertRecord, 3, 0, 0, 2, 2, 40}
		for offered, left := words.sized(2), reads; len(offered.rest) > 0 && left > 0; left-- {
			suite := tlsname.Suite(offered.number(2))
			if suite != failing && !slices.Contains(has, suite) {
				continue
			}
			if suite == failing {
				answer[6] = byte(internalError)
			} else {
				answer = append([]byte{handshakeRecord, 3, 0}, sized(2,
					[]byte{serverHello}, sized(3, numbers(tlsname.SSL30), make([]byte, 32), sized(1), numbers(suite), []byte{0}),
					[]byte{certificate}, sized(3, sized(3, sized(3, rsaPair().Certificate[0]))),
					[]byte{serverKeyExchange}, sized(3, sized(2, []byte{0x80, 63: 1})),
					[]byte{serverHelloDone}, sized(3),
				)...)
			}
			break
		}
		_, _ = client.Write(answer)
	}
}

func TestAnAncientServerIsSeenWhole(t *testing.T) {
	const none, ecdheRSAWithRC4 = 0, 0xC011
	suites := []tlsname.Suite{0x0003, 0x000A, 0x0015, 0x0035, 0xC050, 0xC08C}
	for _, server := range []func(*net.TCPConn){ancient(fewSuites, none, suites), ancient(1000, ecdheRSAWithRC4, suites)} {
		g, got := NewWithT(t), scanOf(t, serve(t, server))
		g.Expect(got.Unclear).To(BeEmpty())
		g.Expect(got.Versions).To(Equal([]scanned.Version{{Version: tlsname.SSL30, Suites: suites}}))
		g.Expect(got.DHBits).To(Equal(512))
		g.Expect(leavesOf(got)).To(ConsistOf("rsa.test"))
		g.Expect(got.PagesUnclear).To(ContainSubstring("cannot finish a handshake"))
	}
}

func TestAServerThatTakesNoLargeHelloIsSeenWhole(t *testing.T) {
	server := serveTLS(t, &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS12})
	got := scanOf(t, inFrontOf(t, server, func(_ *net.TCPConn, words []byte) bool { return len(words) > 512 }))
	NewWithT(t).Expect(got).To(And(HaveField("Unclear", ""), HaveField("Versions", scanOf(t, server).Versions)))
}

func TestAPortGetsFewConnectionsAndFewAtOnce(t *testing.T) {
	g := NewWithT(t)
	var all atomic.Int32
	counted := inFrontOf(t, serveTLS(t, &tls.Config{}), func(*net.TCPConn, []byte) bool { return all.Add(1) < 0 })
	g.Expect(scanOf(t, counted).Unclear).To(BeEmpty())
	g.Expect(all.Load()).To(BeNumerically("<=", 40))

	// No connection ends after the greeting, so each of these holds a slot to the end.
	var held atomic.Int32
	stalling := inFrontOf(t, counted, func(client *net.TCPConn, words []byte) bool {
		if !isHello(words) || words[4] == '\n' {
			return false
		}
		held.Add(1)
		hang(client)
		return true
	})
	scanWithin(t, 2*time.Second, Target{Address: stalling})
	g.Expect(held.Load()).To(BeNumerically("==", connectionsAtOnce))
}

func TestAClosedPortIsNoListener(t *testing.T) {
	listener, address := listen(t)
	NewWithT(t).Expect(listener.Close()).To(Succeed())
	NewWithT(t).Expect(Port(t.Context(), Target{Address: address})).Error().To(MatchError(ErrClosed))
}

// recording keeps what a server answers.
type recording struct {
	net.Conn
	answer bytes.Buffer
}

func (r *recording) Read(into []byte) (int, error) { return io.TeeReader(r.Conn, &r.answer).Read(into) }

func FuzzAnAnswerIsReadOrRefused(f *testing.F) {
	server := serveTLS(f, &tls.Config{MinVersion: tls.VersionTLS10, ClientAuth: tls.RequestClientCert})
	greeting := offerOf("", tlsname.TLS13, tlsname.Suites())
	greeting.orOlder, greeting.share = true, shareOf(tlsname.X25519MLKEM768)
	for _, offer := range []hello{greeting, offerOf("", tlsname.TLS13, tlsname.Suites()), offerOf("", tlsname.TLS12, tlsname.Suites())} {
		connection, err := net.Dial("tcp", server.String())
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		recorded := &recording{Conn: connection}
		NewWithT(f).Expect(exchange(recorded, offer)).Error().NotTo(HaveOccurred())
		_ = connection.Close()
		f.Add(recorded.answer.Bytes())
	}
	f.Add([]byte{alertRecord, 3, 3, 0, 2, 2, 40})
	f.Fuzz(func(t *testing.T, sent []byte) {
		answer, err := exchange(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(sent), io.Discard}, greeting)
		recognise(answer.foreign)
		(&flight{version: tlsname.TLS13}).read(certificate, fieldsOf(sent))
		if err != nil {
			return
		}
		var seen ledger
		seen.enter(greeting, answer)
		if port := seen.port(); len(port.Versions) != 1 || !slices.Contains(greeting.suites, answer.suite) {
			t.Errorf("%+v was accepted", answer)
		}
	})
}

func BenchmarkGosDefaultServer(b *testing.B) {
	address := serveTLS(b, &tls.Config{Certificates: []tls.Certificate{rsaPair()}})
	for b.Loop() {
		_, _ = Port(context.Background(), Target{Address: address, Names: []string{"web.shop.svc"}})
	}
}
