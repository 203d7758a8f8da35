// Package suite is what a spec calls to reach its subject, and to say what it found.
package suite

import (
	"errors"
	"fmt"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Contract returns the suite's contract, with the user's overrides. It works while specs are being declared, too.
func Contract() *contract.Contract { return ginkgorun.Current().Contract }

// Now is the time to judge dates at: for a dump, when it was captured.
func Now() time.Time { return ginkgorun.Current().Now() }

// Live reports whether a cluster is judged, and not a dump.
func Live() bool { return ginkgorun.Current().Dump == nil }

// OwnCluster reports whether wireproof created the cluster.
func OwnCluster() bool { return Live() && ginkgorun.Current().Run == nil }

// Must ends the spec without blaming the subject: as inconclusive or, where a dump lacks an object or --namespaces
// leaves it out, as skipped.
func Must(err error) {
	ginkgo.GinkgoHelper()
	ginkgorun.Current().Hold(Inconclusive(err))
}

// Inconclusive marks a check's error as no fault of the subject's. A wait goes on through it, and a spec that fails on it is inconclusive.
func Inconclusive(err error) error {
	if err == nil {
		return nil
	}
	err = ginkgorun.Annotated{Err: err, Inconclusive: true}
	ginkgorun.Suspect(err)
	return err
}

// About names the object that a check's error is about, so that an audit can give its file and line.
func About(kind string, name contract.Name, err error) error {
	if err == nil {
		return nil
	}
	return ginkgorun.Annotated{Err: err, Objects: objectNamed(kind, name)}
}

func objectNamed(kind string, name contract.Name) []result.Object {
	return []result.Object{{Kind: kind, Namespace: name.Key().Namespace, Name: name.Key().Name}}
}

// Gap records what the spec could not check, unless err is nil. The spec goes on: it can still fail, but no longer pass.
func Gap(err error) { ginkgorun.Current().Gap(err) }

// Notef adds a line to the spec's evidence. What could change the verdict is a [Gap].
func Notef(format string, args ...any) {
	evidence := &ginkgorun.Current().Evidence
	evidence.Notes = append(evidence.Notes, fmt.Sprintf(format, args...))
}

// Took reports how long the subject needed, from a moment until now.
func Took(what string, since time.Time) {
	evidence := &ginkgorun.Current().Evidence
	evidence.Timings = append(evidence.Timings, result.Timing{What: what, Seconds: time.Since(since).Seconds()})
}

// Advise reports an advisory's findings, if there are any, and how to fix them. They fail only a strict run.
func Advise(fix string, findings ...string) {
	ginkgo.GinkgoHelper()
	AdviseKeyed(fix, Keyed("", findings...)...)
}

// Finding is one case of a hazard. Its Key is the same in every run that has it, so that `wireproof diff` need not go by its words.
type Finding struct {
	Key, Message string

	objects []result.Object
}

// Keyed gives some findings one key.
func Keyed(key string, messages ...string) (findings []Finding) {
	for _, message := range messages {
		findings = append(findings, Finding{Key: key, Message: message})
	}
	return findings
}

// FindingsAbout keys some findings by their object. An audit gives them its file and line.
func FindingsAbout(kind string, name contract.Name, messages ...string) []Finding {
	findings := Keyed(kind+" "+string(name), messages...)
	for i := range findings {
		findings[i].objects = objectNamed(kind, name)
	}
	return findings
}

// AdviseKeyed is Advise for findings that have keys.
func AdviseKeyed(fix string, findings ...Finding) {
	ginkgo.GinkgoHelper()
	found := make([]result.Finding, len(findings))
	for i, finding := range findings {
		found[i] = result.Finding{Key: finding.Key, Message: finding.Message, Fix: fix, Objects: finding.objects}
	}
	ginkgorun.Current().Advise(found...)
}

// Hold fails the spec with each of the errors that is not nil. It is how a spec uses a pure check.
// Each that errors.Join joined is a failure of its own. One that Must would take is a gap beside them.
func Hold(failures ...error) {
	ginkgo.GinkgoHelper()
	ginkgorun.Current().Hold(errors.Join(failures...))
}
