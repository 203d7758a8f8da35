package scan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

// visit asks a site that speaks HTTP for its pages, with no credentials. With no config it asks in plaintext.
func (p peer) visit(ctx context.Context, protocol string, config *tls.Config) site {
	found := site{protocol: protocol}
	if protocol != http1 && protocol != http2 {
		return found
	}
	// Every connection goes to the target, whatever the URL says.
	transport := &http.Transport{Protocols: new(http.Protocols), MaxConnsPerHost: 1}
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		connection, err := p.dial(ctx)
		if err != nil || config == nil {
			return connection, err
		}
		return struct{ net.Conn }{tls.Client(connection, config)}, nil
	}
	transport.Protocols.SetHTTP1(protocol == http1)
	transport.Protocols.SetUnencryptedHTTP2(protocol == http2)
	defer transport.CloseIdleConnections()

	// Metrics come last: a long body is not read to its end, which costs the connection.
	pages := []scanned.Page{
		{Kind: scanned.Health, Path: "/healthz"},
		{Kind: scanned.Health, Path: "/readyz"},
		{Kind: scanned.Profiles, Path: "/debug/pprof/"},
		{Kind: scanned.Metrics, Path: "/metrics"},
	}
	if p.MetricsPath != "" && p.MetricsPath != "/metrics" {
		pages = append(pages, scanned.Page{Kind: scanned.Metrics, Path: p.MetricsPath})
	}
	host := p.Address.String()
	if config != nil {
		host = cmp.Or(config.ServerName, host)
	}
	for _, page := range pages {
		page.Plaintext = config == nil
		if err := get(ctx, transport, host, &page); err == nil {
			found.pages = append(found.pages, page)
		} else if page.Kind != scanned.Health {
			found.unclear = cmp.Or(found.unclear, "to GET "+page.Path+", "+plainly(err).Error())
		}
	}
	found.unclear = cmp.Or(found.unclear, failingPage(found.pages))
	return found
}

// failingPage says which page is there and gave an error, on a server that tells an unknown path by 404.
func failingPage(pages []scanned.Page) string {
	if !slices.ContainsFunc(pages, func(page scanned.Page) bool { return page.Status == http.StatusNotFound }) {
		return ""
	}
	for _, page := range pages {
		if page.Kind != scanned.Health && (page.Status >= http.StatusInternalServerError || page.Status == http.StatusTooManyRequests) {
			return fmt.Sprintf("to GET %s, it answered %d", page.Path, page.Status)
		}
	}
	return ""
}

func get(ctx context.Context, transport http.RoundTripper, host string, page *scanned.Page) error {
	address := url.URL{Scheme: "http", Host: host, Path: page.Path}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "wireproof")
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// Some servers keep /metrics at /metrics/. A redirect from plaintext to TLS is an answer.
		sameScheme := next.URL.Scheme == "http" || !page.Plaintext
		if len(earlier) > 2 || next.URL.Host != host || !sameScheme {
			return http.ErrUseLastResponse
		}
		next.URL.Scheme = "http"
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	start, err := io.ReadAll(io.LimitReader(response.Body, 16<<10))
	page.Status = response.StatusCode
	page.Served = page.Status == http.StatusOK && looksLike(page.Kind, response.Header.Get("Content-Type"), start)
	if page.Served || page.Status != http.StatusOK {
		return nil
	}
	return err
}

var (
	// With no comment before it, a sample needs labels or a name of two words: "error 404" is none.
	metricsStart = regexp.MustCompile(`^\s*(#.*\s+)*(# (HELP|TYPE) \S|\w+([_:][\w:]*(\{.*\})?|\{.*\})[ \t]+[-+]?([\d.]|NaN|Inf))`)
	healthWords  = regexp.MustCompile(`(?i)^\s*$|^[^<]{0,200}\b(ok|up|pass|alive|ready|healthy)\b`)
)

func looksLike(kind scanned.PageKind, contentType string, start []byte) bool {
	switch kind {
	case scanned.Metrics:
		declared := strings.Contains(contentType, "version=0.0.4") || strings.HasPrefix(contentType, "application/openmetrics-text")
		return declared || metricsStart.Match(start)
	case scanned.Profiles:
		return bytes.Contains(start, []byte("goroutine?debug="))
	default:
		return healthWords.Match(start)
	}
}
