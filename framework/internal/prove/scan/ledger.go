package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// ledger holds what the hellos of a survey have shown.
type ledger struct {
	mutex sync.Mutex

	suites          [tlsname.TLS13 - tlsname.SSL30 + 1][]tlsname.Suite
	groups          []tlsname.Group
	dhBits          int
	rawChains       [][][]byte
	chains          [][]scanned.Certificate
	asksCertificate bool

	// control is the first hello that was accepted.
	control *hello
	// alerts is set once the server has refused in the proper way. To close the connection is then not its way of refusing.
	alerts      bool
	unconfirmed []failure
	// retries and decrypted are set once TLS 1.3 has asked for another key share, and has shown a certificate.
	retries, decrypted bool
	unclear            string
}

type failure struct {
	offer hello
	err   error
}

func (l *ledger) enter(offer hello, answer flight) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.control = cmp.Or(l.control, &offer)
	suites := &l.suites[answer.version-tlsname.SSL30]
	*suites = with(*suites, answer.suite)
	if answer.group != 0 {
		l.groups = with(l.groups, answer.group)
	}
	if answer.dhBits != 0 {
		l.dhBits = min(answer.dhBits, cmp.Or(l.dhBits, answer.dhBits))
	}
	l.asksCertificate = l.asksCertificate || answer.asksCertificate
	l.retries = l.retries || answer.retry
	l.decrypted = l.decrypted || answer.version == tlsname.TLS13 && answer.chain != nil

	same := func(known [][]byte) bool { return slices.EqualFunc(known, answer.chain, slices.Equal) }
	if answer.chain == nil || slices.ContainsFunc(l.rawChains, same) {
		return
	}
	l.rawChains = append(l.rawChains, answer.chain)
	if chain, err := describeChain(answer.chain); err == nil {
		l.chains = append(l.chains, chain)
	} else {
		l.unclear = cmp.Or(l.unclear, "its certificate cannot be read: "+err.Error())
	}
}

// enterFailure takes only an alert for a refusal at once. A reset or a timeout never is one.
func (l *ledger) enterFailure(offer hello, err error) {
	isAlert := errors.As(err, new(alert))
	mayPass := errors.Is(err, errEnded) || errors.Is(err, internalError)
	if !isAlert && !mayPass {
		l.doubt(offer, err)
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.alerts = l.alerts || isAlert
	if mayPass {
		l.unconfirmed = append(l.unconfirmed, failure{offer, err})
	}
}

func (l *ledger) doubt(offer hello, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.unclear = cmp.Or(l.unclear, fmt.Sprintf("to %s, %v", offer, err))
}

func (l *ledger) suitesOf(version tlsname.Version) []tlsname.Suite {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.suites[version-tlsname.SSL30]
}

// curvesOfKeys returns those of the ECDSA leaves.
func (l *ledger) curvesOfKeys() (curves []tlsname.Group) {
	bySize := map[int]tlsname.Group{224: tlsname.P224, 256: tlsname.P256, 384: tlsname.P384, 521: tlsname.P521}
	for _, chain := range l.chains {
		if chain[0].Key == "ECDSA" {
			curves = with(curves, bySize[chain[0].KeyBits])
		}
	}
	return curves
}

func (l *ledger) port() scanned.Port {
	port := scanned.Port{Speaks: scanned.TLS, Unclear: l.unclear, Groups: l.groups, DHBits: l.dhBits, Chains: l.chains}
	slices.SortFunc(port.Chains, func(a, b []scanned.Certificate) int {
		return cmp.Or(cmp.Compare(a[0].Key, b[0].Key), cmp.Compare(a[0].Fingerprint, b[0].Fingerprint))
	})
	for _, version := range tlsname.Versions() {
		if suites := l.suitesOf(version); suites != nil {
			port.Versions = append(port.Versions, scanned.Version{Version: version, Suites: suites})
		}
	}
	if l.asksCertificate {
		port.ClientCertificate = scanned.Asked
	}
	switch hasTLS13 := l.suitesOf(tlsname.TLS13) != nil; {
	case port.Unclear != "":
	case port.Versions == nil:
		port.Unclear = "it refused every hello"
	case hasTLS13 && !l.retries:
		port.Unclear = "it never asks for another key share, so its suites and groups of TLS 1.3 cannot be listed"
	case hasTLS13 && !l.decrypted:
		port.Unclear = "its certificate cannot be read with any of its suites and groups of TLS 1.3"
	}
	return port
}

// with returns a sorted set with one more, and leaves the old one as it is.
func with[T cmp.Ordered](set []T, one T) []T {
	at, found := slices.BinarySearch(set, one)
	if found {
		return set
	}
	return slices.Insert(slices.Clone(set), at, one)
}
