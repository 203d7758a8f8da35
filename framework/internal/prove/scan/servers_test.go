package scan

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

var (
	expiry  = time.Date(2040, 1, 2, 3, 4, 5, 0, time.UTC)
	rsaPair = sync.OnceValue(func() tls.Certificate {
		key, _ := rsa.GenerateKey(rand.Reader, 1024)
		return pairOf(key, "rsa.test")
	})
)

func ecdsaPair(name string) tls.Certificate {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return pairOf(key, name)
}

func pairOf(key crypto.Signer, name string) tls.Certificate {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotAfter: expiry}
	encoded, _ := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}
}

func listen(t testing.TB) (net.Listener, netip.AddrPort) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	return listener, netip.MustParseAddrPort(listener.Addr().String())
}

// serve closes each connection once it is handled.
func serve(t testing.TB, handle func(*net.TCPConn)) netip.AddrPort {
	listener, address := listen(t)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = connection.Close() }()
				handle(connection.(*net.TCPConn))
			}()
		}
	}()
	return address
}

// serveWeb speaks TLS if the server has a config for it.
func serveWeb(t testing.TB, server *http.Server) netip.AddrPort {
	listener, address := listen(t)
	server.ErrorLog = log.New(io.Discard, "", 0)
	if server.Handler == nil {
		server.Handler = http.NewServeMux()
	}
	if server.TLSConfig == nil {
		go func() { _ = server.Serve(listener) }()
	} else {
		go func() { _ = server.ServeTLS(listener, "", "") }()
	}
	return address
}

// serveTLS has an ECDSA certificate unless the config has another.
func serveTLS(t testing.TB, config *tls.Config) netip.AddrPort {
	if config.Certificates == nil {
		config.Certificates = []tls.Certificate{ecdsaPair("ecdsa.test")}
	}
	// With HTTP/2, net/http would not start on some choices of suites.
	server := &http.Server{TLSConfig: config, Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	return serveWeb(t, server)
}

func firstWords(connection net.Conn) []byte {
	words := make([]byte, 8<<10)
	size, _ := connection.Read(words)
	return words[:size]
}

// relay passes a connection on, with the words that were read from it. What comes back goes through change.
func relay(client *net.TCPConn, words []byte, to netip.AddrPort, change func(to io.Writer, from io.Reader)) {
	server, err := net.Dial("tcp", to.String())
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, io.MultiReader(bytes.NewReader(words), client))
		_ = server.Close()
	}()
	change(client, server)
}

func unchanged(to io.Writer, from io.Reader) { _, _ = io.Copy(to, from) }

// inFrontOf passes on each connection that meddle does not take.
func inFrontOf(t testing.TB, server netip.AddrPort, meddle func(client *net.TCPConn, words []byte) (taken bool)) netip.AddrPort {
	return serve(t, func(client *net.TCPConn) {
		if words := firstWords(client); !meddle(client, words) {
			relay(client, words, server, unchanged)
		}
	})
}

func isHello(words []byte) bool { return len(words) > 10 && words[0] == handshakeRecord }

func isHelloOf(version tlsname.Version, words []byte) bool {
	return isHello(words) && bytes.Equal(words[9:11], numbers(version))
}

func hang(connection net.Conn) { _, _ = io.Copy(io.Discard, connection) }

// patience is the timeout where none should pass.
const patience = 30 * time.Second

func scanWithin(t testing.TB, timeout time.Duration, target Target) scanned.Port {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	port, err := Port(ctx, target)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	if timeout == patience {
		NewWithT(t).Expect(ctx.Err()).NotTo(HaveOccurred(), "it cost a timeout: %+v", port)
	}
	return port
}

func scanOf(t testing.TB, address netip.AddrPort, names ...string) scanned.Port {
	return scanWithin(t, patience, Target{Address: address, Names: names})
}

func versionsOf(port scanned.Port) (versions []tlsname.Version) {
	for _, one := range port.Versions {
		versions = append(versions, one.Version)
	}
	return versions
}

func leavesOf(port scanned.Port) (names []string) {
	for _, chain := range port.Chains {
		names = append(names, chain[0].DNSNames...)
	}
	return names
}
