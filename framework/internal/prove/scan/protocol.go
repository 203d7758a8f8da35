package scan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

// The protocols that code names. Echo is a server that gives back what it was sent.
const (
	http1 = "HTTP"
	http2 = "HTTP/2"
	Echo  = "echo"
)

// Each knock is a protocol's first words, and changes nothing.
const (
	// Redis takes a Host header for an attack.
	httpKnock  = "GET /healthz HTTP/1.0\r\n\r\n"
	http2Knock = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + "\x00\x00\x00\x04\x00\x00\x00\x00\x00"
	// This is an SSLRequest.
	postgresKnock = "\x00\x00\x00\x08\x04\xd2\x16\x2f"
	// This is an ApiVersions request, whose ID comes back in the answer.
	kafkaKnock = "\x00\x00\x00\x0a\x00\x12\x00\x00" + kafkaID + "\xff\xff"
	kafkaID    = "\x00wp\x00"
)

// telling is how many bytes of an answer are enough to recognise it.
const telling = 5

// recognise names the protocol of an answer. Bytes that it cannot name may be garbage, or encrypted.
func recognise(answer []byte) string {
	if len(answer) > 2 && bytes.HasSuffix(answer, []byte("\n")) {
		// A whole line may be shorter.
		answer = append(slices.Clone(answer), "\n\n"...)
	}
	if len(answer) < telling {
		return ""
	}
	const settingsFrame, mysqlGreeting, mysqlError = 4, 10, 0xff
	notText := func(char byte) bool {
		return (char < ' ' || char > '~') && char != '\r' && char != '\n' && char != '\t'
	}
	switch start := string(answer[:telling]); {
	case start == "HTTP/":
		return http1
	case start == httpKnock[:telling]:
		return Echo
	case start[:2] == "\x00\x00" && start[3] == settingsFrame && start[4] == 0:
		return http2
	case start[1:4] == "\x00\x00\x00" && (start[4] == mysqlGreeting || start[4] == mysqlError):
		return "MySQL"
	case start[:4] == "AMQP":
		return "AMQP"
	case bytes.HasPrefix(answer[4:], []byte(kafkaID)):
		return "Kafka"
	case !slices.ContainsFunc(answer[:min(len(answer), 16)], notText):
		return "text"
	default:
		return ""
	}
}

// site is what answers on a port, within TLS or without.
type site struct {
	protocol string
	pages    []scanned.Page
	// unclear is why pages may lack something.
	unclear string
	// preamble is set for a server that starts TLS when it is asked to.
	preamble         string
	needsCertificate bool
}

// isServed is false if nothing was recognised, or only what a TLS server may say to plaintext.
func (s site) isServed() bool {
	return s.protocol != "" && (s.protocol != http1 || len(only(s.pages, isBadRequest)) < len(s.pages))
}

func (p peer) knock(ctx context.Context, words string, least int) ([]byte, error) {
	connection, err := p.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }()
	return knock(connection, words, least)
}

func (p peer) plainSite(ctx context.Context, words string) site {
	answer, err := p.knock(ctx, words, telling)
	if errors.Is(plainly(err), errSilent) {
		return site{unclear: "to a request in plaintext, " + errSilent.Error()}
	}
	// So Go's TLS server answers every request in plaintext.
	if bytes.Contains(answer, []byte("HTTP request to an HTTPS server")) {
		return site{protocol: http1}
	}
	return p.visit(ctx, recognise(answer), nil)
}

// otherPlainSite is for a port that has answered neither a TLS hello nor HTTP as such.
func (p peer) otherPlainSite(ctx context.Context, answerToHello []byte) site {
	if protocol := recognise(answerToHello); protocol != "" {
		return p.visit(ctx, protocol, nil)
	}
	// This comes first: an HTTP/2 server waits in silence until it has as many bytes as its preface.
	if found := p.plainSite(ctx, http2Knock); found.protocol != "" {
		return found
	}
	switch answer, _ := p.knock(ctx, postgresKnock, 1); string(answer) {
	case "S":
		return site{protocol: "PostgreSQL", preamble: postgresKnock}
	case "N":
		return site{protocol: "PostgreSQL"}
	}
	return p.plainSite(ctx, kafkaKnock)
}

// secureSite finishes real handshakes, with no certificate of ours. It offers one protocol at a time, until one is answered.
func (p peer) secureSite(ctx context.Context) site {
	var suites []uint16
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		suites = append(suites, suite.ID)
	}
	soFar := site{unclear: "Go's TLS client cannot finish a handshake with it"}
	for _, name := range append(slices.Clone(p.Names), "") {
		for _, protocols := range [][]string{{"http/1.1"}, {"h2"}, nil} {
			config := &tls.Config{ServerName: name, NextProtos: protocols, InsecureSkipVerify: true, MinVersion: tls.VersionTLS10, CipherSuites: suites}
			found, err := p.knockWithin(ctx, config)
			if ctx.Err() != nil {
				return site{protocol: found.protocol, unclear: "to a request within TLS, " + errSilent.Error()}
			}
			if found.needsCertificate {
				// Under another name it may need none.
				soFar = site{needsCertificate: true}
				break
			}
			if found.protocol != "" {
				return p.visit(ctx, found.protocol, config)
			}
			if err == nil {
				soFar = site{}
			}
		}
	}
	return soFar
}

// knockWithin returns an error if no handshake was finished.
func (p peer) knockWithin(ctx context.Context, config *tls.Config) (found site, err error) {
	connection, err := p.dial(ctx)
	if err != nil {
		return found, err
	}
	defer func() { _ = connection.Close() }()
	config, asked := config.Clone(), false
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		asked = true
		return new(tls.Certificate), nil
	}
	secure := tls.Client(connection, config)
	// This is how crypto/tls marks an alert that came from the peer. In TLS 1.3 it comes after our side of the handshake.
	isRefusal := func(err error) bool {
		var remote *net.OpError
		return asked && errors.As(err, &remote) && remote.Op == "remote error"
	}
	if err := secure.Handshake(); err != nil {
		return site{needsCertificate: isRefusal(err)}, err
	}
	agreed := map[string]string{"http/1.1": http1, "h2": http2}[secure.ConnectionState().NegotiatedProtocol]
	words := httpKnock
	if agreed == http2 {
		words = http2Knock
	}
	answer, err := knock(secure, words, telling)
	return site{protocol: cmp.Or(agreed, recognise(answer)), needsCertificate: isRefusal(err)}, nil
}
