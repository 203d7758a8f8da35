package scan

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

func TestAServerThatHangsOrBabblesCostsOneTimeout(t *testing.T) {
	const timeout = 2 * time.Second
	garbage := func(start ...byte) func(*net.TCPConn) {
		return func(client *net.TCPConn) {
			_, _ = io.Copy(client, io.MultiReader(bytes.NewReader(start), rand.NewChaCha8([32]byte{27})))
		}
	}
	servers := map[string]func(*net.TCPConn){
		"silent":               func(client *net.TCPConn) { hang(client) },
		"closing":              func(client *net.TCPConn) { firstWords(client) },
		"resetting":            func(client *net.TCPConn) { _ = client.SetLinger(0) },
		"endless garbage":      garbage(),
		"garbage in a record":  garbage(handshakeRecord, 3, 3, 0, 90, serverHello, 0, 0, 86),
		"garbage, then silent": func(client *net.TCPConn) { _, _ = client.Write([]byte{0xfe, 0}); hang(client) },
		"endless warnings": func(client *net.TCPConn) {
			for err := error(nil); err == nil; {
				_, err = client.Write(bytes.Repeat([]byte{alertRecord, 3, 3, 0, 2, 1, 112}, 100))
			}
		},
		"dripping": func(client *net.TCPConn) {
			_, err := client.Write([]byte{handshakeRecord, 3, 3, 9, 0, serverHello})
			for drip := time.Tick(100 * time.Millisecond); err == nil; <-drip {
				_, err = client.Write([]byte{0})
			}
		},
	}
	for name, handle := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var connections atomic.Int32
			address := serve(t, func(client *net.TCPConn) { connections.Add(1); handle(client) })
			g, began := NewWithT(t), time.Now()
			got := scanWithin(t, timeout, Target{Address: address})
			g.Expect(time.Since(began)).To(BeNumerically("<", 2*timeout))
			g.Expect(got).To(And(HaveField("Speaks", scanned.Unknown), HaveField("Unclear", Not(BeEmpty()))))
			g.Expect(connections.Load()).To(BeNumerically("<=", 8))
		})
	}
}

// answering imitates a server that knows some first words, and closes on any others.
func answering(words, answer string) func(*net.TCPConn) {
	return func(client *net.TCPConn) {
		if string(firstWords(client)) == words {
			_, _ = io.WriteString(client, answer)
		}
	}
}

func speakingFirst(words string) func(*net.TCPConn) {
	return func(client *net.TCPConn) {
		_, _ = io.WriteString(client, words)
		hang(client)
	}
}

func TestAPortThatIsPlainlyNotTLSIsClearAtOnce(t *testing.T) {
	servers := []struct {
		protocol string
		handle   func(*net.TCPConn)
	}{
		{"text", speakingFirst("220 mail ready\r\n")},
		{"text", speakingFirst("db\n")},
		{"MySQL", speakingFirst("\x4a\x00\x00\x00\x0a8.4.0\x00")},
		{"AMQP", speakingFirst("AMQP\x00\x00\x09\x01")},
		{"PostgreSQL", answering("\x00\x00\x00\x08\x04\xd2\x16\x2f", "N")},
		{"Kafka", answering(kafkaKnock, "\x00\x00\x00\x06"+kafkaID+"\x00\x00")},
		{Echo, func(client *net.TCPConn) { _, _ = io.Copy(client, client) }},
		// Redis looks for the end of a line only before the first zero.
		{"text", func(client *net.TCPConn) {
			if line, _, _ := strings.Cut(string(firstWords(client)), "\x00"); strings.Contains(line, "\n") {
				_, _ = io.WriteString(client, "-ERR unknown command '"+line+"'\r\n")
			}
			hang(client)
		}},
	}
	for _, server := range servers {
		NewWithT(t).Expect(scanOf(t, serve(t, server.handle))).To(Equal(scanned.Port{Speaks: scanned.Plaintext, Protocol: server.protocol}))
	}
}

func TestPostgreSQLIsScannedOnceItHasAgreedToTLS(t *testing.T) {
	server := serveTLS(t, &tls.Config{MinVersion: tls.VersionTLS11})
	got := scanOf(t, serve(t, func(client *net.TCPConn) {
		if string(firstWords(client)) == postgresKnock {
			_, _ = io.WriteString(client, "S")
			relay(client, nil, server, unchanged)
		}
	}))
	NewWithT(t).Expect(got).To(And(HaveField("Speaks", scanned.TLS), HaveField("Protocol", "PostgreSQL"), HaveField("Unclear", "")))
	NewWithT(t).Expect(versionsOf(got)).To(Equal([]tlsname.Version{tlsname.TLS11, tlsname.TLS12, tlsname.TLS13}))
}

func TestATLSServersComplaintOfPlaintextDoesNotMakeItPlaintext(t *testing.T) {
	address := inFrontOf(t, serveTLS(t, &tls.Config{}), func(_ *net.TCPConn, words []byte) bool { return isHello(words) })
	NewWithT(t).Expect(scanOf(t, address).Speaks).To(Equal(scanned.Unknown))
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func operatorsPages() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/healthz", text("ok"))
	routes.Handle("/metrics/", text("# TYPE hidden_total counter\n"+strings.Repeat("hidden_total 1\n", 1e4)))
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/stats", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	return routes
}

func pagesOfAnOperator(plaintext bool) []scanned.Page {
	return []scanned.Page{
		{Kind: scanned.Health, Path: "/healthz", Plaintext: plaintext, Status: 200, Served: true},
		{Kind: scanned.Health, Path: "/readyz", Plaintext: plaintext, Status: 404},
		{Kind: scanned.Profiles, Path: "/debug/pprof/", Plaintext: plaintext, Status: 200, Served: true},
		{Kind: scanned.Metrics, Path: "/metrics", Plaintext: plaintext, Status: 200, Served: true},
		{Kind: scanned.Metrics, Path: "/stats", Plaintext: plaintext, Status: 401},
	}
}

func TestPagesAreReadOverEitherHTTPWithOrWithoutTLS(t *testing.T) {
	for _, plaintext := range []bool{true, false} {
		for _, protocol := range []string{http1, http2} {
			server := &http.Server{Handler: operatorsPages(), Protocols: new(http.Protocols)}
			server.Protocols.SetHTTP1(protocol == http1)
			server.Protocols.SetHTTP2(protocol == http2)
			server.Protocols.SetUnencryptedHTTP2(protocol == http2 && plaintext)
			if !plaintext {
				server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{ecdsaPair("web")}}
			}
			g, got := NewWithT(t), scanWithin(t, patience, Target{Address: serveWeb(t, server), MetricsPath: "/stats"})
			g.Expect(got.Unclear + got.PagesUnclear).To(BeEmpty())
			isPlaintext := got.Speaks == scanned.Plaintext
			g.Expect(isPlaintext).To(Equal(plaintext))
			g.Expect(got.Protocol).To(Equal(protocol))
			g.Expect(got.Pages).To(Equal(pagesOfAnOperator(plaintext)))
			g.Expect(json.Marshal(got)).NotTo(ContainSubstring("hidden"))
		}
	}
}

func TestAPortThatSpeaksBothShowsItsPlaintextPages(t *testing.T) {
	plain := serveWeb(t, &http.Server{Handler: operatorsPages()})
	both := inFrontOf(t, serveTLS(t, &tls.Config{}), func(client *net.TCPConn, words []byte) bool {
		if !isHello(words) {
			relay(client, words, plain, unchanged)
		}
		return !isHello(words)
	})
	got := scanWithin(t, patience, Target{Address: both, MetricsPath: "/stats"})
	NewWithT(t).Expect(got).To(And(HaveField("Speaks", scanned.TLS), HaveField("Pages", ContainElements(pagesOfAnOperator(true)))))
}

func TestARedirectToAnotherServerOrToTLSIsTheAnswer(t *testing.T) {
	var visits atomic.Int32
	other := serve(t, func(*net.TCPConn) { visits.Add(1) })
	for _, elsewhere := range []bool{true, false} {
		address := serveWeb(t, &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/moved":
				text("go_goroutines 7")(w, r)
			case elsewhere:
				http.Redirect(w, r, "http://"+other.String()+"/moved", http.StatusFound)
			default:
				http.Redirect(w, r, "https://"+r.Host+"/moved", http.StatusFound)
			}
		})})
		NewWithT(t).Expect(scanOf(t, address).Pages).To(HaveEach(HaveField("Status", http.StatusFound)))
	}
	NewWithT(t).Expect(visits.Load()).To(BeZero())
}

func TestMetricsThatFailToAnswerAreNotTakenForAbsent(t *testing.T) {
	got := scanOf(t, serveWeb(t, &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metrics" {
			panic(http.ErrAbortHandler)
		}
	})}))
	NewWithT(t).Expect(got).To(And(HaveField("Speaks", scanned.Plaintext), HaveField("PagesUnclear", ContainSubstring("GET /metrics"))))
}

func TestOnlyMetricsLookLikeMetrics(t *testing.T) {
	bodies := map[string]bool{
		"go_goroutines 7\n":              true,
		"# HELP up Whether it is.\n":     true,
		"\n# mine\nup{job=\"a b\"} +Inf": true,
		"job:errors:rate5m NaN":          true,
		"ok\n":                           false,
		"":                               false,
		"error 404":                      false,
		"# A heading\nSome text 1":       false,
		"<html>\nmax_age 3\n</html>":     false,
		`{"go_goroutines": 7}`:           false,
	}
	for body, want := range bodies {
		NewWithT(t).Expect(looksLike(scanned.Metrics, "text/plain", []byte(body))).To(Equal(want), body)
		NewWithT(t).Expect(looksLike(scanned.Profiles, "text/plain", []byte(body))).To(BeFalse(), body)
	}
	NewWithT(t).Expect(looksLike(scanned.Metrics, "text/plain; version=0.0.4", nil)).To(BeTrue())
}
