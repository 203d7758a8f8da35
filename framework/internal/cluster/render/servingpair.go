package render

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// servingPair is a certificate with its key and its own CA, each in PEM.
type servingPair struct{ certificate, key, ca []byte }

func newServingPair(names ...string) (servingPair, error) {
	caKey, caErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(caErr, err); err != nil {
		return servingPair{}, err
	}
	// The cluster's clock may be behind ours. OLM's certificates last two years.
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(2, 0, 0)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "wireproof, standing in for OLM"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: names[0]}, DNSNames: names, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	leafDER, leafErr := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	encode := func(der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}) }
	return servingPair{certificate: encode(leafDER), key: keyPEM, ca: encode(caDER)}, errors.Join(caErr, leafErr, err)
}
