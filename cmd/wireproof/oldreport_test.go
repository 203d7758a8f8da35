package main

import (
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
)

// The release at 71813cf wrote report-v2.json from the files beside it, with the same flags.
func TestAnAuditMeansWhatItDidInVersion2(t *testing.T) {
	reports := t.TempDir()
	in := func(name string) string { return filepath.Join("testdata/released/audit", name) }
	ended := wireproof(t, "", "audit", in("objects.yaml"), "--contract", in("contract.yaml"), "--known-issues", in("known.yaml"), "--report-dir", reports)
	ended.expect(t, 1, "1 failed, 3 known issues", "objects.yaml:25")
	forward, back := wireproof(t, "", "diff", in("report-v2.json"), reports), wireproof(t, "", "diff", reports, in("report-v2.json"))
	forward.expect(t, 0)
	// A spec that the release did not have may be new one way, and is then gone the other. No other may differ.
	specs := regexp.MustCompile(`(?m)^  . ([A-Z]+-[A-Z]+-\d+) .*$`)
	g := NewWithT(t)
	g.Expect(specs.FindAllString(forward.Output, -1)).To(HaveEach(MatchRegexp(`: new, (passed|skipped)`)))
	g.Expect(specs.FindAllString(back.Output, -1)).To(HaveLen(len(specs.FindAllString(forward.Output, -1))))
	g.Expect(forward.Output + back.Output).NotTo(Or(ContainSubstring("Findings ("), ContainSubstring("The run (")))
}
