package certificate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/suite"
)

// Check passes when every replica serves a certificate that is in date and holds the required names: the Secret's, if there is one.
// In an audit it judges the stored certificate. Give its error to suite.Hold.
func Check(ctx context.Context, expected contract.Certificate) error {
	var stored Seen
	if expected.Secret != "" {
		var err error
		if stored, err = Stored(ctx, expected); err != nil {
			return err
		}
	}
	served, failures := Served(ctx, expected)
	for _, one := range served {
		if expected.Secret != "" {
			failures = errors.Join(failures, one.Equals(stored))
		}
		failures = errors.Join(failures, one.InDate(suite.Now()), one.HoldsNames(expected.RequiredNames()...))
	}
	return suite.About("Secret", expected.Secret, failures)
}

// Stored returns the certificate in the Secret.
func Stored(ctx context.Context, expected contract.Certificate) (Seen, error) {
	var secret corev1.Secret
	if err := suite.Objects().Get(ctx, expected.Secret.Key(), &secret); apierrors.IsNotFound(err) {
		return Seen{}, fmt.Errorf("the Secret %s does not exist", expected.Secret)
	} else if err != nil {
		return Seen{}, suite.Inconclusive(err)
	}
	encoded := secret.Data[corev1.TLSCertKey]
	if !suite.Live() && len(encoded) == 0 && !kube.IsStored(&secret) {
		suite.NotCollected(fmt.Sprintf("the Secret %s is an empty manifest, which is filled when the operator runs", expected.Secret))
	}
	if !suite.Live() && len(encoded) > 0 && !bytes.Contains(encoded, []byte("-----BEGIN")) {
		suite.NotCollected(fmt.Sprintf("the Secret %s is redacted", expected.Secret))
	}
	return Parse(fmt.Sprintf("%s of the Secret %s", corev1.TLSCertKey, expected.Secret), encoded)
}

// Served returns what each replica presents or, in an audit, what is stored. It keeps them as the spec's evidence.
func Served(ctx context.Context, expected contract.Certificate) (served []Seen, failures error) {
	if !suite.Live() {
		if expected.Secret == "" {
			suite.NotCollected("a dump has no certificate that is kept outside a Secret")
		}
		stored, err := Stored(ctx, expected)
		if err != nil {
			return nil, err
		}
		Record(stored)
		return []Seen{stored}, nil
	}
	answers, err := handshakes(ctx, expected)
	if err != nil {
		return nil, err
	}
	for _, handshake := range answers {
		if handshake.err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s serves no certificate: %w", handshake.Source, handshake.err))
			continue
		}
		Record(handshake.Seen)
		served = append(served, handshake.Seen)
	}
	return served, failures
}

// Record keeps the first certificate of a chain as the spec's evidence, once.
func Record(seen Seen) {
	leaf, evidence := seen.Chain[0], &ginkgorun.Current().Evidence
	entry := result.Certificate{
		Source:      seen.Source,
		DNSNames:    leaf.DNSNames,
		NotBefore:   leaf.NotBefore,
		NotAfter:    leaf.NotAfter,
		Fingerprint: fingerprint(leaf),
	}
	if !slices.ContainsFunc(evidence.Certificates, func(earlier result.Certificate) bool {
		return earlier.Source == entry.Source && earlier.Fingerprint == entry.Fingerprint
	}) {
		evidence.Certificates = append(evidence.Certificates, entry)
	}
}
