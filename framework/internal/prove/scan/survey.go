package scan

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// Some old servers read only this many of a hello's suites, or take no large hello.
const fewSuites = 64

// survey learns all that a server accepts by elimination: it offers everything, takes away what was chosen, and offers the rest.
type survey struct {
	peer
	// suitesAtOnce is how many a hello may offer.
	suitesAtOnce int
	ledger
}

// survey returns an error if the port does not answer as a TLS server, with what it said instead.
func (p peer) survey(ctx context.Context) (port scanned.Port, foreign []byte, err error) {
	s := &survey{peer: p, suitesAtOnce: fewSuites}
	names := append(slices.Clone(p.Names), "")
	if foreign, err := s.greet(ctx, names); err != nil {
		return scanned.Port{Speaks: scanned.Unknown}, foreign, err
	}
	if s.readsEverySuite(ctx) {
		s.suitesAtOnce = len(tlsname.Suites())
	}
	for _, name := range names {
		var asking sync.WaitGroup
		for _, version := range tlsname.Versions() {
			for some := range slices.Chunk(suitesIn[version], s.suitesAtOnce) {
				asking.Go(func() { s.findSuites(ctx, offerOf(name, version, some)) })
			}
		}
		asking.Wait()
		s.findGroups(ctx, name)
		s.findChains(ctx, name)
	}
	s.confirmRefusals(ctx)
	return s.port(), nil, nil
}

var suitesIn = func() map[tlsname.Version][]tlsname.Suite {
	all := map[tlsname.Version][]tlsname.Suite{}
	for _, version := range tlsname.Versions() {
		all[version] = only(tlsname.Suites(), func(suite tlsname.Suite) bool { return suite.In(version) })
	}
	return all
}()

// everyGroup starts with the one that costs a server least.
var everyGroup = append([]tlsname.Group{tlsname.X25519}, without(tlsname.Groups(), tlsname.X25519)...)

func offerOf(name string, version tlsname.Version, suites []tlsname.Suite) hello {
	offer := hello{name: name, version: version, suites: suites, groups: everyGroup, signers: signers}
	if version < tlsname.TLS13 {
		// Offered a finite-field group by name, a server would hide the prime that other clients get.
		offer.groups = only(everyGroup, func(group tlsname.Group) bool { return group.In(version) })
	}
	return offer
}

// greet looks for a hello that the port answers in TLS: by each name, and then in smaller and older ones.
func (s *survey) greet(ctx context.Context, names []string) (foreign []byte, err error) {
	var offers []hello
	common := only(suitesIn[tlsname.TLS12], func(suite tlsname.Suite) bool {
		method := keyExchangeOf(suite)
		return (method == "RSA" || strings.HasPrefix(method, "ECDHE_")) && strings.Contains(suite.String(), "_AES_")
	})
	for _, name := range names {
		offer := offerOf(name, tlsname.TLS13, slices.Concat(suitesIn[tlsname.TLS12], suitesIn[tlsname.TLS13]))
		offer.orOlder, offer.share = true, shareOf(tlsname.X25519)
		offers = append(offers, offer)
	}
	offers = append(offers,
		offerOf(names[0], tlsname.TLS13, suitesIn[tlsname.TLS13]),
		offerOf(names[0], tlsname.TLS12, common),
		offerOf(names[0], tlsname.TLS10, common),
	)
	for _, offer := range offers {
		var answer flight
		switch answer, err = s.send(ctx, offer); {
		case err == nil:
			s.enter(offer, answer)
			return nil, nil
		case errors.As(err, new(alert)):
			return nil, nil
		case !errors.Is(err, errEnded) && !errors.Is(err, errReset):
			return answer.foreign, err
		}
	}
	return nil, err
}

// readsEverySuite reports whether the server has chosen a suite from the end of a list that is as long as any.
func (s *survey) readsEverySuite(ctx context.Context) bool {
	if s.control == nil || !s.control.orOlder {
		return false
	}
	// The suites of TLS 1.3 came last in the greeting.
	if s.suitesOf(tlsname.TLS13) != nil {
		return true
	}
	const unassigned = 0x7000
	offer := *s.control
	offer.suites = nil
	for i := range tlsname.Suites() {
		offer.suites = append(offer.suites, tlsname.Suite(unassigned+i))
	}
	offer.suites = append(offer.suites, slices.Concat(s.suites[:]...)...)
	_, err := s.send(ctx, offer)
	return err == nil
}

func (s *survey) send(ctx context.Context, offer hello) (flight, error) {
	connection, err := s.dial(ctx)
	if err != nil {
		return flight{}, plainly(err)
	}
	defer func() { _ = connection.Close() }()
	return exchange(connection, offer)
}

// ask enters whatever comes of a hello in the ledger.
func (s *survey) ask(ctx context.Context, offer hello) (flight, error) {
	answer, err := s.send(ctx, offer)
	if err == nil {
		s.enter(offer, answer)
	} else {
		s.enterFailure(offer, err)
	}
	return answer, err
}

func (s *survey) findSuites(ctx context.Context, offer hello) {
	for len(offer.suites) > 0 {
		answer, err := s.ask(ctx, offer)
		switch {
		case err == nil && answer.version == offer.version:
			// An earlier name has shown some suites. One of each key exchange is enough to show this name's certificates.
			known := s.suitesOf(offer.version)
			offer.suites = only(offer.suites, func(suite tlsname.Suite) bool {
				return !slices.Contains(known, suite) || keyExchangeOf(suite) != keyExchangeOf(answer.suite)
			})
		case errors.As(err, new(alert)) && answer.version == offer.version:
			offer.suites = without(offer.suites, answer.suite)
		case errors.Is(err, internalError) && len(familiesOf(offer.suites)) > 1:
			// It may have failed on the suite that it likes best, which would hide those that work.
			for _, offer.suites = range familiesOf(offer.suites) {
				s.findSuites(ctx, offer)
			}
			return
		default:
			return
		}
	}
}

// familiesOf sorts suites by their key exchange.
func familiesOf(suites []tlsname.Suite) map[string][]tlsname.Suite {
	families := map[string][]tlsname.Suite{}
	for _, suite := range suites {
		family := keyExchangeOf(suite)
		if !slices.Contains([]string{"RSA", "DHE_RSA", "ECDHE_RSA", "ECDHE_ECDSA"}, family) {
			family = "rare"
		}
		families[family] = append(families[family], suite)
	}
	return families
}

func (s *survey) findGroups(ctx context.Context, name string) {
	// TLS 1.3 comes first, where an answer costs no signature.
	for _, version := range slices.Backward(tlsname.Versions()) {
		offer := offerOf(name, version, only(s.suitesOf(version), func(suite tlsname.Suite) bool {
			return version == tlsname.TLS13 || strings.HasPrefix(keyExchangeOf(suite), "ECDH")
		}))
		offer.groups = without(offer.groups, s.groups...)
		if version < tlsname.TLS13 && len(offer.groups) > 0 {
			// There a server uses an ECDSA certificate only if its curve is offered too.
			curves := s.curvesOfKeys()
			offer.groups = append(without(offer.groups, curves...), curves...)
		}
		for len(offer.suites) > 0 && len(offer.groups) > 0 {
			answer, err := s.ask(ctx, offer)
			if err != nil || !slices.Contains(offer.groups, answer.group) {
				break
			}
			offer.groups = without(offer.groups, answer.group)
		}
	}
}

// findChains asks a TLS 1.3 server for a certificate of each kind of key. In the older versions the suites have shown them.
func (s *survey) findChains(ctx context.Context, name string) {
	offer := offerOf(name, tlsname.TLS13, slices.Sorted(maps.Keys(readable)))
	offer.groups = only(offer.groups, func(group tlsname.Group) bool { return shares[group] != nil })
	offer.share = shareOf(tlsname.X25519)
	for len(s.suitesOf(tlsname.TLS13)) > 0 && len(offer.signers) > 0 {
		answer, err := s.ask(ctx, offer)
		signed := func(schemes []uint16) bool { return slices.Contains(schemes, answer.signature) }
		switch {
		case err != nil:
			return
		case answer.retry && len(offer.groups) > 1 && shares[answer.group] != nil:
			offer.groups, offer.share = []tlsname.Group{answer.group}, shareOf(answer.group)
		case slices.ContainsFunc(offer.signers, signed):
			offer.signers = slices.DeleteFunc(slices.Clone(offer.signers), signed)
		default:
			s.enterFailure(offer, errMalformed)
			return
		}
	}
}

// confirmRefusals repeats, with nothing beside it, each hello that may have failed for a passing cause.
// The control then shows that the server was fit to answer.
func (s *survey) confirmRefusals(ctx context.Context) {
	if len(s.unconfirmed) == 0 || s.control == nil {
		return
	}
	for _, first := range s.unconfirmed {
		if errors.Is(first.err, errEnded) && s.alerts {
			s.doubt(first.offer, errEnded)
		} else if answer, err := s.send(ctx, first.offer); !errors.Is(err, first.err) {
			if err == nil {
				s.enter(first.offer, answer)
			}
			s.doubt(first.offer, errChanged)
		}
	}
	if _, err := s.send(ctx, *s.control); err != nil {
		s.doubt(*s.control, errChanged)
	}
}

var errChanged = errors.New("it answered in one way and then in another")

func only[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !wanted(one) })
}

func without[T comparable](all []T, unwanted ...T) []T {
	return only(all, func(one T) bool { return !slices.Contains(unwanted, one) })
}
