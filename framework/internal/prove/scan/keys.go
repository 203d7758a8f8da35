package scan

import (
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/mlkem"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// TLS 1.3 encrypts the certificate. This file is just enough to read it, and protects nothing: we say nothing after our hello.

// share is our half of a key exchange.
type share struct {
	group  tlsname.Group
	public []byte
	secret func(theirs []byte) []byte
}

// shares makes one for each group that it knows. Where there is a private number it is 1, so that our share is the generator,
// the secret is the server's share, and a group needs no arithmetic.
var shares = map[tlsname.Group]func() share{
	tlsname.X25519:    func() share { return generator([]byte{9, 31: 0}) },
	tlsname.X448:      func() share { return generator([]byte{5, 55: 0}) },
	tlsname.P256:      func() share { return basePoint(ecdh.P256(), 32) },
	tlsname.P384:      func() share { return basePoint(ecdh.P384(), 48) },
	tlsname.P521:      func() share { return basePoint(ecdh.P521(), 66) },
	tlsname.FFDHE2048: func() share { return generator([]byte{2048/8 - 1: 2}) },
	tlsname.FFDHE3072: func() share { return generator([]byte{3072/8 - 1: 2}) },
	tlsname.FFDHE4096: func() share { return generator([]byte{4096/8 - 1: 2}) },
	tlsname.MLKEM768:  mlkem768,
	tlsname.MLKEM1024: mlkem1024,

	tlsname.X25519MLKEM768:     func() share { return hybrid(mlkem768(), mlkem.CiphertextSize768, generator([]byte{9, 31: 0})) },
	tlsname.SecP256r1MLKEM768:  func() share { return hybrid(basePoint(ecdh.P256(), 32), 1+2*32, mlkem768()) },
	tlsname.SecP384r1MLKEM1024: func() share { return hybrid(basePoint(ecdh.P384(), 48), 1+2*48, mlkem1024()) },
}

func shareOf(group tlsname.Group) share {
	made := shares[group]()
	made.group = group
	return made
}

func generator(public []byte) share { return share{public: public, secret: slices.Clone[[]byte]} }

func basePoint(curve ecdh.Curve, size int) share {
	one, _ := curve.NewPrivateKey(append(make([]byte, size-1), 1))
	return share{public: one.PublicKey().Bytes(), secret: func(theirs []byte) []byte {
		point := fieldsOf(theirs)
		point.take(1) // Its form.
		return point.take(size)
	}}
}

func mlkem768() share {
	key, _ := mlkem.GenerateKey768()
	return encapsulating(key)
}

func mlkem1024() share {
	key, _ := mlkem.GenerateKey1024()
	return encapsulating(key)
}

func encapsulating(key crypto.Decapsulator) share {
	return share{public: key.Encapsulator().Bytes(), secret: func(theirs []byte) []byte {
		// A wrong secret shows when nothing can be read with it.
		secret, _ := key.Decapsulate(theirs)
		return secret
	}}
}

func hybrid(first share, firstAnswerSize int, second share) share {
	return share{public: slices.Concat(first.public, second.public), secret: func(theirs []byte) []byte {
		both := fieldsOf(theirs)
		return slices.Concat(first.secret(both.take(firstAnswerSize)), second.secret(both.rest))
	}}
}

// readable holds, for each suite whose records can be read, the size of its key and of its tag, and its cipher.
var readable = map[tlsname.Suite]struct {
	keySize, tagSize int
	xor              func(key, nonce, content []byte)
}{
	0x1301:    {16, 16, gcm},
	aes256GCM: {32, 16, gcm},
	0x1303:    {32, 16, chacha20},
	0x1304:    {16, 16, ccm},
	0x1305:    {16, 8, ccm},
}

// aes256GCM is the only one of them with SHA-384.
const aes256GCM = 0x1302

// decrypter derives the server's handshake key as RFC 8446 does in section 7.1. It checks no tag.
func decrypter(suite tlsname.Suite, shared, transcript []byte) func(record []byte) []byte {
	method, known := readable[suite]
	if !known {
		return nil
	}
	hash := sha256.New
	if suite == aes256GCM {
		hash = sha512.New384
	}
	expand := func(secret []byte, label string, context []byte, size int) []byte {
		info := slices.Concat(numbers(uint16(size)), sized(1, []byte("tls13 "+label)), sized(1, context))
		key, _ := hkdf.Expand(hash, secret, string(info), size)
		return key
	}
	derive := func(secret []byte, label string, messages []byte) []byte {
		digest := hash()
		digest.Write(messages)
		return expand(secret, label, digest.Sum(nil), digest.Size())
	}
	early, _ := hkdf.Extract(hash, make([]byte, hash().Size()), nil)
	handshake, _ := hkdf.Extract(hash, shared, derive(early, "derived", nil))
	traffic := derive(handshake, "s hs traffic", transcript)
	key, iv := expand(traffic, "key", nil, method.keySize), expand(traffic, "iv", nil, 12)

	var sequence uint64
	return func(record []byte) []byte {
		nonce := binary.BigEndian.AppendUint64(iv[:4:4], binary.BigEndian.Uint64(iv[4:])^sequence)
		sequence++
		content := record[:max(0, len(record)-method.tagSize)]
		method.xor(key, nonce, content)
		return content
	}
}

func gcm(key, nonce, content []byte) {
	counterMode(key, slices.Concat(nonce, []byte{0, 0, 0, 2}), content)
}

func ccm(key, nonce, content []byte) {
	counterMode(key, slices.Concat([]byte{2}, nonce, []byte{0, 0, 1}), content)
}

func counterMode(key, counter, content []byte) {
	block, _ := aes.NewCipher(key)
	cipher.NewCTR(block, counter).XORKeyStream(content, content)
}

// chacha20 is that of RFC 8439, which the standard library keeps to itself.
func chacha20(key, nonce, content []byte) {
	var start [16]uint32
	_, _ = binary.Decode(slices.Concat([]byte("expand 32-byte k"), key, make([]byte, 4), nonce), binary.LittleEndian, start[:])
	quarters := [][4]int{{0, 4, 8, 12}, {1, 5, 9, 13}, {2, 6, 10, 14}, {3, 7, 11, 15}, {0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13}, {3, 4, 9, 14}}
	for block := range slices.Chunk(content, 64) {
		start[12]++
		state := start
		mix := func(sum, added, turned, by int) {
			state[sum] += state[added]
			state[turned] = bits.RotateLeft32(state[turned]^state[sum], by)
		}
		for range 10 {
			for _, at := range quarters {
				mix(at[0], at[1], at[3], 16)
				mix(at[2], at[3], at[1], 12)
				mix(at[0], at[1], at[3], 8)
				mix(at[2], at[3], at[1], 7)
			}
		}
		for i := range block {
			block[i] ^= byte((state[i/4] + start[i/4]) >> (i % 4 * 8))
		}
	}
}
