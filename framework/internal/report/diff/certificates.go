package diff

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// held is what one source had over a run. It has several of each where replicas differ, or a spec renews it.
type held struct{ names, lifetimes, fingerprints []string }

type bySource map[string]held

func (b bySource) add(spec *overview.Spec) {
	for _, certificate := range spec.Evidence.Certificates {
		source := prose.WithoutPodNames(certificate.Source)
		lifetime := fmt.Sprintf("%.4g days", certificate.NotAfter.Sub(certificate.NotBefore).Hours()/24)
		h := b[source]
		b[source] = held{append(h.names, certificate.DNSNames...), append(h.lifetimes, lifetime), append(h.fingerprints, certificate.Fingerprint)}
	}
}

func set(values []string) string { return strings.Join(sets.List(sets.New(values...)), ", ") }

// certificateChanges has no regressions: whether a certificate is wrong is for the specs to say.
func certificateChanges(pairs []pair) []Change {
	old, now := bySource{}, bySource{}
	for _, p := range pairs {
		if p.judged() {
			old.add(p.old)
			now.add(p.now)
		}
	}
	var changes []Change
	var reissued []string
	for _, source := range keysOfBoth(old, now) {
		was, is := old[source], now[source]
		text := prose.Join("; ", changed("names", set(was.names), set(is.names)), changed("lifetime", set(was.lifetimes), set(is.lifetimes)))
		switch {
		case len(was.fingerprints) == 0:
			changes = append(changes, Change{Text: source + ": new" + prose.Prefixed(", for ", set(is.names))})
		case len(is.fingerprints) == 0:
			changes = append(changes, Change{Text: source + ": gone"})
		case text != "":
			changes = append(changes, Change{Text: source + ": " + text})
		case set(was.fingerprints) != set(is.fingerprints):
			reissued = append(reissued, source)
		}
	}
	// Every new cluster issues them all again.
	if len(reissued) > 0 {
		changes = append(changes, Change{Text: "issued again, with the same names and lifetime: " + prose.Few(reissued, 2)})
	}
	return changes
}

func keysOfBoth[V any](a, b map[string]V) []string {
	return sets.List(sets.KeySet(a).Union(sets.KeySet(b)))
}
