package scan

import (
	"bytes"
	"crypto/sha256"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// flight is a server's answer to a hello.
type flight struct {
	// foreign is the start of an answer that is not TLS.
	foreign []byte

	version tlsname.Version
	suite   tlsname.Suite
	group   tlsname.Group
	dhBits  int
	// retry is set for a HelloRetryRequest, which ends here.
	retry bool

	chain           [][]byte
	signature       uint16
	asksCertificate bool
}

var retryRandom = sha256.Sum256([]byte("HelloRetryRequest"))

// exchange sends a hello, and reads until the server has shown its certificate. No handshake is ever finished.
// The flight may hold the server's choices even if there is an error.
func exchange(connection io.ReadWriter, offer hello) (answer flight, err error) {
	sent := offer.record()
	// A server that speaks first may have closed by now. What it said can still be read.
	_, writeErr := connection.Write(sent)
	from := recordsOf(connection)
	if answer.foreign, err = from.foreign(); err != nil {
		if writeErr != nil && answer.foreign == nil {
			return answer, plainly(writeErr)
		}
		return answer, err
	}
	message, err := from.next()
	if err != nil {
		return answer, err
	}
	theirShare, valid := answer.readHello(message)
	if !valid || answer.version > offer.version || !slices.Contains(offer.suites, answer.suite) || !answer.suite.In(answer.version) {
		return flight{}, errMalformed
	}
	last := byte(serverHelloDone)
	if answer.version == tlsname.TLS13 {
		if answer.retry {
			return answer, nil
		}
		if offer.share.public == nil || answer.group != offer.share.group {
			return answer, errMalformed
		}
		transcript := slices.Concat(sent[5:], message)
		from.decrypt, last = decrypter(answer.suite, offer.share.secret(theirShare), transcript), certificateVerify
	}
	for message[0] != last {
		if message, err = from.next(); err != nil {
			return answer, err
		}
		if !answer.read(message[0], fieldsOf(message[4:])) {
			return answer, errMalformed
		}
	}
	return answer, nil
}

func (f *flight) readHello(message []byte) (share []byte, valid bool) {
	body := fieldsOf(message[4:])
	f.version = tlsname.Version(body.number(2))
	f.retry = bytes.Equal(body.take(32), retryRandom[:])
	body.sized(1) // The session's ID.
	f.suite = tlsname.Suite(body.number(2))
	body.take(1) // The compression.
	if len(body.rest) > 0 {
		for extensions := body.sized(2); len(extensions.rest) > 0; {
			switch kind, content := extensions.number(2), extensions.sized(2); kind {
			case versionsExtension:
				f.version = tlsname.Version(content.number(2))
			case keyShareExtension:
				f.group = tlsname.Group(content.number(2))
				if !f.retry {
					share = content.sized(2).rest
				}
			}
		}
	}
	return share, message[0] == serverHello && !*body.short && f.version >= tlsname.SSL30
}

func (f *flight) read(kind byte, body *fields) (valid bool) {
	switch kind {
	case certificate:
		if f.version == tlsname.TLS13 {
			body.sized(1) // The request's context.
		}
		for list := body.sized(3); len(list.rest) > 0; {
			f.chain = append(f.chain, list.sized(3).rest)
			if f.version == tlsname.TLS13 {
				list.sized(2) // Its extensions.
			}
		}
	case serverKeyExchange:
		f.readKeyExchange(body)
	case certificateRequest:
		f.asksCertificate = true
	case certificateVerify:
		f.signature = uint16(body.number(2))
	}
	return !*body.short
}

func (f *flight) readKeyExchange(body *fields) {
	const namedCurve = 3
	method := keyExchangeOf(f.suite)
	if strings.Contains(method, "PSK") {
		body.sized(2) // The identity's hint.
	}
	switch {
	case strings.HasPrefix(method, "ECDH") && body.number(1) == namedCurve:
		f.group = tlsname.Group(body.number(2))
	case strings.HasPrefix(method, "DH"), method == "PSK_DHE":
		f.dhBits = new(big.Int).SetBytes(body.sized(2).rest).BitLen()
	}
}

// keyExchangeOf reads like "ECDHE_RSA". It is empty for a suite of TLS 1.3.
func keyExchangeOf(suite tlsname.Suite) string {
	if method, _, found := strings.Cut(strings.TrimPrefix(suite.String(), "TLS_"), "_WITH_"); found {
		return method
	}
	return ""
}
