package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/prove/ports"
	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

// portChanges compares the suites that both runs have scanned. A port is as weak as its weakest replica.
func portChanges(before, after []result.Port) (changes []Change) {
	old, now := byPort(before, after), byPort(after, before)
	for _, port := range keysOfBoth(old, now) {
		was, is := old[port], now[port]
		switch {
		case was == nil:
			changes = append(changes, Change{Text: port + ": new, " + gists(is)})
		case is == nil:
			changes = append(changes, Change{Text: port + ": gone, was " + gists(was)})
		case len(weaker(was, is)) > 0:
			changes = append(changes, Change{port + ": weaker: now " + prose.Few(weaker(was, is), 6), true})
		case gists(was) != gists(is):
			changes = append(changes, Change{Text: port + ": " + gists(was) + " -> " + gists(is)})
		}
	}
	return changes
}

func byPort(rows, others []result.Port) map[string][]result.Port {
	all := map[string][]result.Port{}
	for _, row := range rows {
		if slices.ContainsFunc(others, func(other result.Port) bool { return other.Suite == row.Suite }) {
			port := row.Suite + ": " + ports.Identity(row)
			all[port] = append(all[port], row)
		}
	}
	return all
}

func gists(rows []result.Port) string {
	var all []string
	for _, row := range rows {
		all = append(all, overview.Port{Port: row}.Gist())
	}
	return set(all)
}

// weaker says in what each replica is now weaker than all were. Nothing is on loopback.
func weaker(was, is []result.Port) (all []string) {
	for _, now := range is {
		if now.Loopback {
			continue
		}
		ways := weakerThan(was[0], now)
		for _, old := range was[1:] {
			than := weakerThan(old, now)
			ways = slices.DeleteFunc(ways, func(way string) bool { return !slices.Contains(than, way) })
		}
		all = append(all, ways...)
	}
	return all
}

// weakerThan claims that a port lacked something, or lacks it now, only if it gave a clear answer then.
func weakerThan(old, now result.Port) (ways []string) {
	add := func(weaker bool, way string) {
		if weaker {
			ways = append(ways, way)
		}
	}
	wasClear, isClear := old.Unclear+old.PagesUnclear == "", now.Unclear+now.PagesUnclear == ""
	add(old.Loopback, "can be reached from outside its pod")
	add(wasClear && !isClear, "gives no clear answer")
	add(old.Speaks == scanned.TLS && now.Speaks == scanned.Plaintext, "speaks plaintext")
	for _, pages := range []struct {
		how      string
		old, now []scanned.Page
	}{
		{"without credentials", ports.Served(old.Port), ports.Served(now.Port)},
		{"in plaintext", ports.InPlaintext(old), ports.InPlaintext(now)},
	} {
		for _, page := range pages.now {
			served := slices.ContainsFunc(pages.old, func(earlier scanned.Page) bool { return earlier.Kind == page.Kind })
			add(wasClear && !served, "serves "+string(page.Kind)+" "+pages.how)
		}
	}
	if len(old.Versions) == 0 || len(now.Versions) == 0 {
		return ways
	}
	was, is := ports.Versions(old.Port), ports.Versions(now.Port)
	if old.Unclear == "" {
		add(slices.Min(is) < slices.Min(was), "accepts "+slices.Min(is).String())
		for _, suite := range ports.Suites(now.Port) {
			add(isDated(suite) && !slices.Contains(ports.Suites(old.Port), suite), "accepts "+suite.String())
		}
		for _, group := range now.Groups {
			add(group.WhyBroken() != "" && !slices.Contains(old.Groups, group), "accepts "+group.String())
		}
		add(now.DHBits > 0 && now.DHBits < cmp.Or(old.DHBits, 2048), fmt.Sprintf("uses Diffie-Hellman of %d bits", now.DHBits))
		add(leastKey(now) > 0 && leastKey(now) < leastKey(old), "has a weaker key")
		isForgeable := func(row result.Port) bool { return slices.ContainsFunc(ports.Relied(row.Port), ports.BrokenSignature) }
		add(isForgeable(now) && !isForgeable(old), "has a broken signature")
	}
	if now.Unclear == "" {
		isPostQuantum := func(row result.Port) bool { return overview.Port{Port: row}.PostQuantum() != "" }
		add(slices.Max(is) < slices.Max(was), "refuses "+slices.Max(was).String())
		add(isPostQuantum(old) && !isPostQuantum(now), "has no post-quantum key exchange")
		add(old.ClientCertificate == scanned.Required && now.ClientCertificate != scanned.Required, "needs no client certificate")
	}
	return ways
}

// isDated reports whether a suite is broken, has no forward secrecy, or uses CBC.
func isDated(suite tlsname.Suite) bool {
	name := suite.String()
	return suite.WhyBroken() != "" || strings.Contains(name, "_CBC_") || !suite.In(tlsname.TLS13) && !strings.Contains(name, "DHE_")
}

// leastKey is the strength in bits of a port's weakest key, by NIST SP 800-57, or 0 if none is known.
func leastKey(row result.Port) (least int) {
	for _, certificate := range ports.Relied(row.Port) {
		strength := map[string]int{"ECDSA": certificate.KeyBits / 2, "Ed25519": 128, "Ed448": 224}[certificate.Key]
		if certificate.Key == "RSA" || certificate.Key == "DSA" {
			for _, step := range [][2]int{{0, 56}, {1024, 80}, {2048, 112}, {3072, 128}, {7680, 192}} {
				if certificate.KeyBits >= step[0] {
					strength = step[1]
				}
			}
		}
		if strength > 0 {
			least = min(cmp.Or(least, strength), strength)
		}
	}
	return least
}
