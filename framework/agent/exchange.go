package agent

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

const largestBody = 4 << 20

func resolve(ctx context.Context, ask agentapi.Resolve) agentapi.Reply {
	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, ask.Server.Network, ask.Server.Address.String())
	}}
	addresses, err := resolver.LookupNetIP(ctx, "ip4", ask.Name)
	if err != nil {
		return failure(err)
	}
	return agentapi.Reply{Addresses: addresses}
}

func handshake(ctx context.Context, offer agentapi.Handshake) agentapi.Reply {
	dialer := tls.Dialer{Config: &tls.Config{
		InsecureSkipVerify: true, // The chain goes back to be judged.
		ServerName:         offer.ServerName,
		MinVersion:         cmp.Or(offer.Version, tls.VersionTLS12),
		MaxVersion:         offer.Version,
		CipherSuites:       offer.Suites,
	}}
	connection, err := dialer.DialContext(ctx, "tcp", offer.Address.String())
	if err != nil {
		// This is how crypto/tls marks an alert that came from the peer.
		var remote *net.OpError
		return agentapi.Reply{Error: err.Error(), Alert: errors.As(err, &remote) && remote.Op == "remote error"}
	}
	defer func() { _ = connection.Close() }()
	var reply agentapi.Reply
	for _, certificate := range connection.(*tls.Conn).ConnectionState().PeerCertificates {
		reply.Chain = append(reply.Chain, certificate.Raw)
	}
	return reply
}

func get(ctx context.Context, ask agentapi.Get) agentapi.Reply {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, ask.URL, nil)
	if err != nil {
		return failure(err)
	}
	if ask.Token != "" {
		request.Header.Set("Authorization", "Bearer "+ask.Token)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ask.Roots)
	transport := http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: ask.ServerName}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return failure(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestBody))
	if err != nil {
		return failure(err)
	}
	return agentapi.Reply{Status: response.StatusCode, Body: string(body)}
}
