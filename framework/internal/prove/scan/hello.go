package scan

import (
	"crypto/rand"
	"encoding/binary"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// The types of record, of handshake message and of extension, from RFC 8446 and RFC 5246.
const (
	changeCipherRecord = 20
	alertRecord        = 21
	handshakeRecord    = 22
	encryptedRecord    = 23

	clientHello        = 1
	serverHello        = 2
	certificate        = 11
	serverKeyExchange  = 12
	certificateRequest = 13
	serverHelloDone    = 14
	certificateVerify  = 15

	serverNameExtension           = 0
	groupsExtension               = 10
	pointFormatsExtension         = 11
	signaturesExtension           = 13
	paddingExtension              = 21
	extendedMasterSecretExtension = 23
	versionsExtension             = 43
	keyModesExtension             = 45
	keyShareExtension             = 51
	renegotiationExtension        = 0xff01
)

// signers holds the signature schemes of each kind of key.
var signers = [][]uint16{
	{0x0804, 0x0805, 0x0806, 0x0401, 0x0501, 0x0601, 0x0301, 0x0201, 0x0101}, // RSA
	{0x0809, 0x080a, 0x080b},                 // RSA-PSS
	{0x0403, 0x0303, 0x0203},                 // P-256
	{0x0503},                                 // P-384
	{0x0603},                                 // P-521
	{0x081a, 0x081b, 0x081c},                 // Brainpool
	{0x0807},                                 // Ed25519
	{0x0808},                                 // Ed448
	{0x0904, 0x0905, 0x0906},                 // ML-DSA
	{0x0402, 0x0502, 0x0602, 0x0302, 0x0202}, // DSA
}

// hello is one offer.
type hello struct {
	name    string
	version tlsname.Version
	// orOlder lets a server that knows TLS 1.3 choose an older version, as any other may.
	orOlder bool
	suites  []tlsname.Suite
	groups  []tlsname.Group
	signers [][]uint16
	// With no share, a TLS 1.3 server names its suite and group in a HelloRetryRequest, which costs it no signature.
	share share
}

func (h hello) String() string {
	if h.name == "" {
		return "a " + h.version.String() + " hello with no server name"
	}
	return "a " + h.version.String() + " hello for " + h.name
}

// record returns the hello as it is sent. A server that waits for a line, or for the end of HTTP's headers, finds one in it:
// the record's length ends in a newline, before any zero, and the random bytes end in an empty line.
func (h hello) record() []byte {
	random := make([]byte, 32)
	_, _ = rand.Read(random)
	copy(random[28:], "\r\n\r\n")
	var session []byte
	if h.version == tlsname.TLS13 {
		session = random
	}
	const noCompression = 0
	start := slices.Concat(numbers(min(h.version, tlsname.TLS12)), random, sized(1, session), sized(2, numbers(h.suites...)), []byte{1, noCompression})
	message := func(last []byte) []byte {
		return append([]byte{clientHello}, sized(3, start, sized(2, h.extensions(), last))...)
	}
	var padding []byte
	if h.orOlder {
		missing := '\n' - byte(len(message(extension(paddingExtension))))
		padding = extension(paddingExtension, make([]byte, missing))
	}
	return slices.Concat([]byte{handshakeRecord}, numbers(min(h.version, tlsname.TLS10)), sized(2, message(padding)))
}

func (h hello) extensions() []byte {
	const hostName, uncompressed, withKeyExchange = 0, 0, 1
	all := [][]byte{
		extension(extendedMasterSecretExtension),
		extension(renegotiationExtension, sized(1)),
		extension(groupsExtension, sized(2, numbers(h.groups...))),
		extension(pointFormatsExtension, sized(1, []byte{uncompressed})),
	}
	if h.name != "" {
		all = append(all, extension(serverNameExtension, sized(2, []byte{hostName}, sized(2, []byte(h.name)))))
	}
	if h.version >= tlsname.TLS12 {
		all = append(all, extension(signaturesExtension, sized(2, numbers(slices.Concat(h.signers...)...))))
	}
	if h.version == tlsname.TLS13 {
		versions := []tlsname.Version{tlsname.TLS13}
		if h.orOlder {
			versions = append(versions, tlsname.TLS12, tlsname.TLS11, tlsname.TLS10)
		}
		var shares []byte
		if h.share.public != nil {
			shares = append(numbers(h.share.group), sized(2, h.share.public)...)
		}
		all = append(all,
			extension(versionsExtension, sized(1, numbers(versions...))),
			extension(keyModesExtension, sized(1, []byte{withKeyExchange})),
			extension(keyShareExtension, sized(2, shares)),
		)
	}
	return slices.Concat(all...)
}

func extension(kind uint16, content ...[]byte) []byte {
	return append(numbers(kind), sized(2, content...)...)
}

// sized puts the length of some bytes before them.
func sized(lengthBytes int, parts ...[]byte) []byte {
	content := slices.Concat(parts...)
	length := binary.BigEndian.AppendUint32(nil, uint32(len(content)))
	return append(length[4-lengthBytes:], content...)
}

func numbers[N ~uint16](all ...N) []byte {
	encoded := make([]byte, 0, 2*len(all))
	for _, number := range all {
		encoded = binary.BigEndian.AppendUint16(encoded, uint16(number))
	}
	return encoded
}
