package ginkgorun

import (
	"errors"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Hold ends the spec with an error's causes, unless it is nil.
func (s *Spec) Hold(err error) {
	ginkgo.GinkgoHelper()
	switch severityOf(err) {
	case notCollected:
		// Such a reason is the same for every spec, whatever was being read.
		if missing, is := errors.AsType[*kube.NotCollectedError](err); is && missing.Reason != "" {
			err = missing
		}
		s.Skip(result.NotCollected, err.Error())
	case outOfReach:
		s.Skip(result.OutOfReach, err.Error())
	case notTheSubjects:
		s.fail("inconclusive: "+err.Error(), causesOf(err))
	case theSubjects:
		s.fail(err.Error(), causesOf(err))
	}
}

// Skip ends the spec for a stated limit of this kind of run.
func (s *Spec) Skip(limit result.Limit, reason string) {
	s.limit = limit
	ginkgo.Skip(reason, 2)
}

// Inconclusive ends the spec as inconclusive.
func (s *Spec) Inconclusive(cause string) {
	ginkgo.GinkgoHelper()
	s.Hold(Annotated{Err: errors.New(cause), Inconclusive: true})
}

// Gap records each of an error's causes as a gap, and lets the spec go on.
func (s *Spec) Gap(err error) {
	for _, each := range causesOf(err) {
		s.gaps = append(s.gaps, each)
		s.Evidence.Gaps = result.WithNew(s.Evidence.Gaps, each.Failure)
		ForgetSuspects()
	}
}

// Advise records an advisory's findings. They end the spec only in a strict run.
func (s *Spec) Advise(findings ...result.Finding) {
	ginkgo.GinkgoHelper()
	if len(findings) == 0 {
		return
	}
	s.Evidence.Findings = append(s.Evidence.Findings, findings...)
	if s.Strict {
		s.fail(result.Describe(findings), nil)
	}
	ginkgo.AddReportEntry("finding", result.Describe(findings))
}

func (s *Spec) fail(message string, causes []cause) {
	ginkgo.GinkgoHelper()
	if !s.ended && !ginkgo.CurrentSpecReport().Failed() {
		s.ended, s.causes = true, causes
	}
	ginkgo.Fail(message)
}

// assertion is the failure of a Gomega assertion, or a call of Ginkgo's Fail.
type assertion struct {
	message string
	// matched is what a matcher of ours found.
	matched error
}

func (a assertion) Error() string { return a.message }
func (a assertion) Unwrap() error { return a.matched }
