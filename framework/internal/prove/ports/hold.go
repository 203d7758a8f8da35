package ports

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// Demand is the part of a contract's tls that one spec judges.
type Demand struct {
	contract.TLS
	// Applies chooses ports by their settings, and Profile says what those are then held to.
	Applies func(contract.TLSSettings) bool
	Profile func(contract.TLSSettings) Profile
}

// treatment is what the entries that match a listener come to.
type treatment struct {
	contract.TLSSettings
	plaintext bool
	// byNumber is set if an entry names the port itself, which is then held even on loopback or as a health port.
	byNumber bool
}

func (s Scan) matches(entry contract.TLSPort, listener result.Listener) bool {
	return (entry.Party == "" || slices.Contains(s.Parties[entry.Party], listener.Pod)) &&
		(entry.Port.Number == 0 || entry.Port.Number == listener.Number)
}

func (s Scan) treatmentOf(asked contract.TLS, listener result.Listener) treatment {
	all := treatment{TLSSettings: asked.TLSSettings}
	for _, entry := range asked.Ports {
		if s.matches(entry, listener) {
			all = treatment{all.With(entry.TLSSettings), entry.Plaintext, all.byNumber || entry.Port.Number != 0}
		}
	}
	return all
}

// heldBy returns the listeners that a demand is about.
func (s Scan) heldBy(demand Demand) []result.Listener {
	return slices.DeleteFunc(slices.Clone(s.Listeners), func(listener result.Listener) bool {
		its := s.treatmentOf(demand.TLS, listener)
		isExempt := listener.Loopback || isHealth(listener) && listener.PagesUnclear == ""
		return !demand.Applies(its.TLSSettings) || isExempt && !its.byNumber || its.plaintext && listener.Speaks != scanned.TLS
	})
}

// Hold returns how the listeners fall short of a demand, and what keeps that from being known.
func (s Scan) Hold(demand Demand) (failures []result.Failure, gaps []result.Gap) {
	held := s.heldBy(demand)
	// Replicas share a row only if the same is asked of them.
	alike := map[string][]result.Listener{}
	var treatments []treatment
	for _, listener := range held {
		its := s.treatmentOf(demand.TLS, listener)
		key := fmt.Sprint(its)
		if alike[key] == nil {
			treatments = append(treatments, its)
		}
		alike[key] = append(alike[key], listener)
	}
	for _, its := range treatments {
		for _, row := range s.tableOf(alike[fmt.Sprint(its)]) {
			if row.Health && !its.byNumber {
				// It is held only because it may serve more than health.
				gaps = append(gaps, unclear(row, true)...)
				continue
			}
			wrong, unsure := demand.Profile(its.TLSSettings).hold(row, its.plaintext)
			failures, gaps = append(failures, wrong...), append(gaps, unsure...)
		}
	}
	if s.Unasked == nil {
		failures = append(failures, s.missing(demand, held)...)
	}
	return failures, gaps
}

// missing keeps a subject from passing by having no listener.
func (s Scan) missing(demand Demand, held []result.Listener) (failures []result.Failure) {
	const fix = "correct the contract's tls, or find out why the program does not listen"
	for _, entry := range append([]contract.TLSPort{{}}, demand.Ports...) {
		if entry.Plaintext || !demand.Applies(demand.With(entry.TLSSettings)) {
			continue
		}
		whose := cmp.Or(prose.Prefixed("the party ", entry.Party), "the subject")
		others := func(listener result.Listener) bool { return !s.matches(entry, listener) }
		if entry.Port.Number == 0 {
			if len(slices.DeleteFunc(slices.Clone(held), others)) == 0 {
				failures = append(failures, result.Failure{Message: whose + " has no port that speaks TLS", Fix: fix})
			}
			continue
		}
		listeners := slices.DeleteFunc(slices.Clone(s.Listeners), others)
		if len(listeners) == 0 {
			failures = append(failures, result.Failure{Message: fmt.Sprintf("no pod of %s listens on %d", whose, entry.Port.Number), Fix: fix})
		} else if silent := s.silent(entry, listeners); len(silent) > 0 {
			message := fmt.Sprintf("nothing listens on %d in %s", entry.Port.Number, prose.Few(silent, 3))
			failures = append(failures, result.Failure{Message: message, Fix: fix})
		}
	}
	return failures
}

// silent returns the pods that lack an entry's port: those of its party, or else the replicas of one that has it.
func (s Scan) silent(entry contract.TLSPort, listeners []result.Listener) []string {
	expected := slices.Clone(s.Parties[entry.Party])
	if entry.Party == "" {
		for _, listener := range listeners {
			for _, pod := range s.replicasOf(workloadOf(s.podOf(listener))) {
				expected = append(expected, NameOf(&pod))
			}
		}
	}
	return slices.DeleteFunc(expected, func(pod string) bool {
		return slices.ContainsFunc(listeners, func(listener result.Listener) bool { return listener.Pod == pod })
	})
}

func (p Profile) hold(row result.Port, mayBePlaintext bool) (failures []result.Failure, gaps []result.Gap) {
	fail := func(kind, fault, fix string) { failures = append(failures, about(row, kind, fault, fix)) }
	if !mayBePlaintext && (row.Speaks == scanned.Plaintext || len(InPlaintext(row)) > 0 || answersPlaintext(row)) {
		fail("plaintext", "speaks plaintext, and "+p.Source+" asks for TLS",
			`serve it over TLS, bind it to 127.0.0.1, or list it under tls.ports with "plaintext: true"`)
	}
	if old := below(p.MinVersion, row.Port); len(old) > 0 {
		fail("version", fmt.Sprintf("accepts %s, and %s asks for %s or later", names(old), p.Source, p.MinVersion),
			"set the server's least version: MinVersion in Go's tls.Config, or a flag such as --tls-min-version")
	}
	// The suites of a version that must go need no mention.
	mustGo := func(one scanned.Version) bool { return one.Version < p.MinVersion }
	current := scanned.Port{Versions: slices.DeleteFunc(slices.Clone(row.Versions), mustGo)}
	if extra := without(Suites(current), p.Suites); len(p.Suites) > 0 && len(extra) > 0 {
		fix := "give the server that list: CipherSuites in Go's tls.Config, or a flag such as --tls-cipher-suites"
		if slices.ContainsFunc(extra, isOfTLS13) {
			fix += ". Go cannot turn off a suite of TLS 1.3, so for a Go server list all three of them, or none"
		}
		fail("suites", fmt.Sprintf("accepts %s, which %s does not list", names(extra), p.Source), fix)
	}
	if extra := without(row.Groups, p.OnlyGroups); len(p.OnlyGroups) > 0 && len(extra) > 0 {
		fail("other groups", fmt.Sprintf("accepts %s, which %s does not list", names(extra), p.Source),
			"give the server that list: CurvePreferences in Go's tls.Config")
	}
	if gaps = unclear(row, false); len(gaps) > 0 || row.Speaks != scanned.TLS {
		return failures, gaps
	}
	if lacking := without(p.Groups, row.Groups); len(lacking) > 0 {
		fail("groups", fmt.Sprintf("does not accept %s, which %s asks for", names(lacking), p.Source),
			"add it to CurvePreferences in Go's tls.Config, or leave that unset. X25519MLKEM768 needs TLS 1.3, and Go 1.24 or OpenSSL 3.5")
	}
	refused, underFIPS := p.refusedBy(row)
	if refused != "" {
		fail("refused", fmt.Sprintf("refuses %s, which %s has", refused, p.Source),
			"take the server's versions and suites from there, and fix none in its code")
	}
	if underFIPS != "" {
		gaps = append(gaps, about(row, "fips", "refuses "+underFIPS+", which is right only in FIPS mode", ""))
	}
	return failures, gaps
}

// answersPlaintext is false of a TLS server that only refuses plaintext, or redirects it.
func answersPlaintext(row result.Port) bool {
	return slices.ContainsFunc(row.Pages, func(page scanned.Page) bool {
		return page.Plaintext && slices.Contains([]int{http.StatusOK, http.StatusUnauthorized, http.StatusNotFound}, page.Status)
	})
}

// refusedBy names what an exact profile has and a row lacks.
func (p Profile) refusedBy(row result.Port) (refused, underFIPS string) {
	if !p.Exact {
		return "", ""
	}
	wanted := slices.DeleteFunc(tlsname.Versions(), func(version tlsname.Version) bool { return version < cmp.Or(p.MinVersion, tlsname.TLS12) })
	if lacking := without(wanted, Versions(row.Port)); len(lacking) > 0 || p.MinVersion == tlsname.TLS13 {
		return names(lacking), ""
	}
	lacking := slices.DeleteFunc(without(p.Suites, Suites(row.Port)), func(suite tlsname.Suite) bool { return !suitsAKey(suite, row.Chains) })
	firm := slices.DeleteFunc(slices.Clone(lacking), func(suite tlsname.Suite) bool {
		return p.MayBeFIPS && strings.Contains(suite.String(), "_CHACHA20_")
	})
	return names(firm), names(without(lacking, firm))
}

// suitsAKey is false for a suite of TLS 1.3, whose name has no kind of key.
func suitsAKey(suite tlsname.Suite, chains [][]scanned.Certificate) bool {
	return slices.ContainsFunc(chains, func(chain []scanned.Certificate) bool {
		inName := map[string]string{"RSA": "RSA", "DSA": "DSS"}[chain[0].Key]
		return strings.Contains(suite.String(), "_"+cmp.Or(inName, "ECDSA")+"_WITH_")
	})
}

func without[T comparable](all, others []T) []T {
	return slices.DeleteFunc(prose.Distinct(slices.Clone(all)), func(each T) bool { return slices.Contains(others, each) })
}

// Keeps returns a failure for each of a demand's ports that spoke TLS in an earlier scan, and now does so in fewer pods.
// With sameVersions, a pod counts only if it accepts just the versions that it did.
func (s Scan) Keeps(earlier Scan, demand Demand, sameVersions bool) (failures []result.Failure) {
	now := s.Table()
	for _, was := range earlier.tableOf(earlier.heldBy(demand)) {
		if was.Speaks != scanned.TLS || was.Workload.Kind == "Job" {
			continue
		}
		var pods []string
		for _, row := range now {
			versionsFit := !sameVersions || slices.Equal(Versions(row.Port), Versions(was.Port))
			if Identity(row) == Identity(was) && row.Speaks != scanned.Plaintext && versionsFit {
				pods = append(pods, row.Pods...)
			}
		}
		if pods = prose.Distinct(pods); len(pods) < len(was.Pods) {
			what := "TLS"
			if sameVersions {
				what = names(Versions(was.Port))
			}
			fault := fmt.Sprintf("spoke %s in %s, and now does in %d", what, prose.Counted(len(was.Pods), "pod"), len(pods))
			failures = append(failures, about(was, "kept", fault, ""))
		}
	}
	return failures
}
