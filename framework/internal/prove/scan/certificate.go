package scan

import (
	"bytes"
	"cmp"
	"crypto/dsa" //nolint:staticcheck // A server may still have such a key.
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

// The algorithms that crypto/x509 does not name.
var algorithms = map[string]string{
	"1.2.840.113549.1.1.2":  "MD2-RSA",
	"1.2.840.113549.1.1.3":  "MD4-RSA",
	"1.2.840.113549.1.1.14": "SHA224-RSA",
	"1.2.840.10045.4.3.1":   "ECDSA-SHA224",
	"1.3.101.113":           "Ed448",
}

func describeChain(chain [][]byte) (described []scanned.Certificate, err error) {
	for _, encoded := range chain {
		parsed, err := x509.ParseCertificate(encoded)
		if err != nil {
			return nil, err
		}
		one := scanned.Certificate{
			Subject:     parsed.Subject.String(),
			DNSNames:    parsed.DNSNames,
			NotBefore:   parsed.NotBefore.UTC(),
			NotAfter:    parsed.NotAfter.UTC(),
			Signature:   signatureOf(parsed),
			SelfIssued:  bytes.Equal(parsed.RawIssuer, parsed.RawSubject),
			Fingerprint: fmt.Sprintf("%x", sha256.Sum256(encoded)),
		}
		one.Key, one.KeyBits = keyOf(parsed)
		described = append(described, one)
	}
	return described, nil
}

func keyOf(parsed *x509.Certificate) (kind string, bits int) {
	switch key := parsed.PublicKey.(type) {
	case *rsa.PublicKey:
		return "RSA", key.N.BitLen()
	case *dsa.PublicKey:
		return "DSA", key.P.BitLen()
	case *ecdsa.PublicKey:
		return "ECDSA", key.Params().BitSize
	case ed25519.PublicKey:
		return "Ed25519", 8 * len(key)
	}
	var info struct {
		Algorithm pkix.AlgorithmIdentifier
		Key       asn1.BitString
	}
	_, _ = asn1.Unmarshal(parsed.RawSubjectPublicKeyInfo, &info)
	// This is a key that is only for RSA-PSS.
	if key, err := x509.ParsePKCS1PublicKey(info.Key.Bytes); err == nil {
		return "RSA", key.N.BitLen()
	}
	return nameOf(info.Algorithm), 0
}

func signatureOf(parsed *x509.Certificate) string {
	if parsed.SignatureAlgorithm != x509.UnknownSignatureAlgorithm {
		return parsed.SignatureAlgorithm.String()
	}
	var signed struct {
		Content   asn1.RawValue
		Algorithm pkix.AlgorithmIdentifier
	}
	_, _ = asn1.Unmarshal(parsed.Raw, &signed)
	// RSA-PSS has its hash among its parameters, and that is SHA-1 if none is given.
	var pss struct {
		Hash pkix.AlgorithmIdentifier `asn1:"optional,explicit,tag:0"`
	}
	_, _ = asn1.Unmarshal(signed.Algorithm.Parameters.FullBytes, &pss)
	if signed.Algorithm.Algorithm.String() == "1.2.840.113549.1.1.10" && pss.Hash.Algorithm == nil {
		return "SHA1-RSAPSS"
	}
	return nameOf(signed.Algorithm)
}

func nameOf(algorithm pkix.AlgorithmIdentifier) string {
	return cmp.Or(algorithms[algorithm.Algorithm.String()], algorithm.Algorithm.String())
}
