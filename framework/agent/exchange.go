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
	"net/http/httptrace"
	"net/netip"
	"strings"
	"sync/atomic"

	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
)

const largestBody = 4 << 20

func resolve(ctx context.Context, ask agentapi.Resolve) agentapi.Reply {
	var asked atomic.Value
	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, server string) (net.Conn, error) {
		if ask.Server.Address.IsValid() {
			network, server = ask.Server.Network, ask.Server.Address.String()
		}
		asked.Store(server)
		return new(net.Dialer).DialContext(ctx, network, server)
	}}
	var reply agentapi.Reply
	var err error
	if reply.Addresses, err = resolver.LookupNetIP(ctx, cmp.Or(ask.Network, "ip4"), ask.Name); err != nil {
		reply = failure(err)
	}
	server, _ := asked.Load().(string)
	reply.Asked, _ = netip.ParseAddrPort(server)
	return reply
}

func handshake(ctx context.Context, offer agentapi.Handshake) agentapi.Reply {
	dialer := tls.Dialer{Config: &tls.Config{
		InsecureSkipVerify: true, // The chain goes back to be judged.
		ServerName:         offer.ServerName,
	}}
	connection, err := dialer.DialContext(ctx, "tcp", offer.Address.String())
	if err != nil {
		return agentapi.Reply{Error: err.Error()}
	}
	defer func() { _ = connection.Close() }()
	var reply agentapi.Reply
	for _, certificate := range connection.(*tls.Conn).ConnectionState().PeerCertificates {
		reply.Chain = append(reply.Chain, certificate.Raw)
	}
	return reply
}

func roundTrip(ctx context.Context, ask agentapi.HTTP) agentapi.Reply {
	var answering atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { answering.Store(true) }})
	// net/http's errors quote the URL, and any line of an answer that they cannot read. Either may hold a secret.
	failed := func(err error) agentapi.Reply {
		if answering.Load() {
			err = cmp.Or(ctx.Err(), errors.New("the answer is not valid HTTP, or was cut short"))
		}
		return failure(err)
	}
	request, err := http.NewRequestWithContext(ctx, ask.Method, ask.URL, strings.NewReader(ask.Body))
	if err != nil {
		return failure(errors.New("the request's method or URL is not valid"))
	}
	for name, value := range ask.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	if ask.Token != "" {
		request.Header.Set("Authorization", "Bearer "+ask.Token)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ask.Roots)
	verification := &tls.Config{RootCAs: roots, ServerName: ask.ServerName, InsecureSkipVerify: ask.Unverified}
	transport := http.Transport{DisableKeepAlives: true, TLSClientConfig: verification}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return failed(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestBody))
	if err != nil {
		return failed(err)
	}
	return agentapi.Reply{Status: response.StatusCode, Body: string(body)}
}
