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

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/keyutil"
)

// authority is a CA that imitates one of the platform's.
type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	pem         []byte
}

func newAuthority(imitated string) authority {
	// The cluster's clock may be behind ours.
	ca := authority{key: newKey(), certificate: &x509.Certificate{
		Subject:   pkix.Name{CommonName: "wireproof, imitating " + imitated},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(2, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}}
	signed, err := ca.sign(ca.certificate, ca.key)
	utilruntime.Must(err)
	ca.pem = signed
	return ca
}

func newKey() *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	utilruntime.Must(err)
	return key
}

func (ca authority) sign(certificate *x509.Certificate, key *ecdsa.PrivateKey) ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, certificate, ca.certificate, key.Public(), ca.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

// issue returns a Secret with a serving certificate.
func (ca authority) issue(names ...string) (*corev1.Secret, error) {
	key := newKey()
	certificate, signErr := ca.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: names[0]}, DNSNames: names, NotBefore: ca.certificate.NotBefore, NotAfter: ca.certificate.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, key)
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	data := map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: keyPEM}
	return &corev1.Secret{Type: corev1.SecretTypeTLS, Data: data}, errors.Join(signErr, err)
}
