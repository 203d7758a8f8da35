// Package scan asks one TCP port what it speaks. It writes its own TLS hellos, so it also sees what Go does not implement.
package scan

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"syscall"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

// Target is a port to scan.
type Target struct {
	Address netip.AddrPort `json:"address"`
	// Names are those by which clients call it, since a server may choose its settings by name. It is also called with none.
	Names []string `json:"names,omitempty"`
	// MetricsPath is asked for beside /metrics.
	MetricsPath string `json:"metricsPath,omitempty"`
}

// ErrClosed means that nothing listens at the address.
var ErrClosed = errors.New("nothing listens there")

// Port scans a target. The context's deadline is the only timeout, which all the questions share. The only error is ErrClosed.
func Port(ctx context.Context, target Target) (scanned.Port, error) {
	peer := peer{Target: target, slots: make(chan struct{}, connectionsAtOnce)}

	// A port may speak both, and a server may wait in silence for the one that it speaks. So both are tried at once.
	var plain site
	var asking sync.WaitGroup
	asking.Go(func() { plain = peer.plainSite(ctx, httpKnock) })
	port, answer, err := peer.survey(ctx)
	var secure site
	if err == nil {
		secure = peer.secureSite(ctx)
	}
	asking.Wait()
	if errors.Is(err, syscall.ECONNREFUSED) {
		return scanned.Port{}, ErrClosed
	}

	if err != nil && plain.protocol == "" {
		plain = peer.otherPlainSite(ctx, answer)
	}
	switch {
	case plain.preamble != "":
		peer.preamble = plain.preamble
		if port, _, err = peer.survey(ctx); err != nil {
			port.Unclear = "it offered TLS, and then " + err.Error()
		}
		port.Protocol = plain.protocol
	case err == nil:
		if secure.needsCertificate {
			port.ClientCertificate = scanned.Required
		}
		port.Protocol = secure.protocol
		port.Pages = slices.Concat(secure.pages, slices.DeleteFunc(plain.pages, isBadRequest))
		port.PagesUnclear = cmp.Or(secure.unclear, plain.unclear)
	case recognise(answer) != "" || plain.isServed():
		port = scanned.Port{Speaks: scanned.Plaintext, Protocol: plain.protocol, Pages: plain.pages, PagesUnclear: plain.unclear}
		if errors.Is(err, errSilent) {
			port.Unclear = "to a TLS hello, " + err.Error()
		}
	default:
		port.Unclear = "to a TLS hello, " + err.Error() + ", and it answered no plaintext protocol that is known"
	}
	return port, nil
}

// isBadRequest is true of the answer with which many a TLS server turns plaintext away.
func isBadRequest(page scanned.Page) bool { return page.Status == http.StatusBadRequest }
