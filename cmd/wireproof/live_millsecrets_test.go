//go:build live

package main

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// filesWith returns the reports that hold a text.
func (e ending) filesWith(t *testing.T, text string) (names []string) {
	t.Helper()
	NewWithT(t).Expect(filepath.WalkDir(e.reports, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(read(t, path), text) {
			names = append(names, filepath.Base(path))
		}
		return err
	})).To(Succeed())
	return names
}

func (e ending) expectNowhere(t *testing.T, text string) {
	t.Helper()
	NewWithT(t).Expect(e.Output).NotTo(ContainSubstring(text))
	NewWithT(t).Expect(e.filesWith(t, text)).To(BeEmpty())
}

// gossiping asks for a page that fails, and repeats the request's query and header.
func (m liveMill) gossiping() liveMill {
	answer := "{path: '/gossip?for=" + m.secret + "', headers: {Tally: " + m.secret + "}}"
	return m.with("  gossip: {from: [farmer], to: [wheel], ports: [7070], answer: " + answer + "}")
}

func (m liveMill) reportsHoldNoSecret(t *testing.T) {
	g, flags := NewWithT(t), []string{m.gossiping().contractFlag(t), "--focus=C-HTTP-1"}
	ended := wireproof(t, "", m.run(flags...)...)
	ended.expectCause(t, 1, "C-HTTP-1", "expected 200, got 418")
	ended.expectNowhere(t, m.secret)
	g.Expect(ended.filesWith(t, "name: ledger")).To(ConsistOf("configmaps.yaml", "secrets.yaml"))
	g.Expect(os.Stat(filepath.Join(ended.reports, "wireproof-must-gather"))).To(HaveField("Mode()", fs.ModeDir|0o700))

	asked := m.wireproof(t, "run", append(flags, "--include-values")...)
	asked.expect(t, 1)
	g.Expect(asked.filesWith(t, m.secret)).To(ContainElements("report.json", "configmaps.yaml", "deployments.yaml", "current.log"))
}

func (m liveMill) aProofNamesWhatWasAccepted(t *testing.T) {
	known := saved(t, "known.yaml", "version: 3\nknown: [{id: C-HTTP-1, reason: it is a teapot, accepts: {says: got 418}}]")
	argument := rand.Text()
	ended := m.wireproof(t, "policies", m.gossiping().contractFlag(t), "--known-issues", known, "--prove", "--", "true", argument)
	ended.expect(t, 0, "# NOT PROVED IN FULL: on Cilium", ", C-HTTP-1 failed")
	ended.expectSpec(t, "P-RUN-2", "passed", "")
	for _, text := range []string{"# Proved", argument, m.secret} {
		ended.expectNowhere(t, text)
	}
}

func (m liveMill) aLearntContractHoldsNoSecret(t *testing.T) {
	ended := m.wireproof(t, "learn", "--manifests", m.manifests, "--namespace=mill", "--image=mill="+m.program, "--", "true", m.secret)
	ended.expect(t, 0, "deployment: mill/wheel", "during: true")
	ended.expectNowhere(t, m.secret)
}
