package agentapi

import (
	"crypto/x509"
	"errors"
	"slices"
)

// Err is why the agent could not do what was asked.
func (r Reply) Err() error {
	if r.Error != "" {
		return errors.New(r.Error)
	}
	return nil
}

// Certificates returns the chain of a handshake, or why there is none.
func (r Reply) Certificates() ([]*x509.Certificate, error) {
	if err := r.Err(); err != nil {
		return nil, err
	}
	return x509.ParseCertificates(slices.Concat(r.Chain...))
}
