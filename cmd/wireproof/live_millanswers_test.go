//go:build live

package main

import (
	"testing"

	. "github.com/onsi/gomega"
)

func (m liveMill) aRestartDropsNoCheck(t *testing.T) {
	restart := func(t *testing.T, answer string) ending {
		return m.with("  flour: {from: [farmer], to: [wheel], ports: [7070], answer: "+answer+"}", "lifecycle: {restart: [wheel]}").judge(t, "C-LIF-3")
	}
	// Each pod fails the first two requests. One that failed them all would keep the spec waiting for minutes.
	t.Run("that failed for a moment", func(t *testing.T) {
		old := m.inMill(t, "get", "pods", "--selector=app=wheel", "--output=name")
		restart(t, "{path: /flour}").expect(t, 0)
		now := m.inMill(t, "get", "pods", "--selector=app=wheel", "--output=name")
		NewWithT(t).Expect(now).NotTo(Equal(old))
		NewWithT(t).Expect(m.inMill(t, "logs", now, "--container=main")).To(ContainSubstring("flour at last"))
	})
	t.Run("that keeps failing", func(t *testing.T) {
		restart(t, "{path: /bran}").expectCause(t, 3, "C-LIF-3", "already failing before the disruption", "expected 200, got 404")
	})
	t.Run("that cannot be tried", func(t *testing.T) {
		restart(t, "{path: /flour, serviceAccount: mill/nobody}").expectCause(t, 3, "C-LIF-3", "the ServiceAccount mill/nobody")
	})
}

func (m liveMill) weakTLSAndOpenMetricsAreFound(t *testing.T) {
	become := func(wheel string) {
		old := m.inMill(t, "get", "pods", "--selector=app=wheel", "--output=name")
		m.inMill(t, "set", "env", "deployment/wheel", "WHEEL="+wheel)
		m.inMill(t, "wait", old, "--for=delete", "--timeout=3m")
	}
	become("worn")
	t.Cleanup(func() { become("sound") })
	ended := m.judge(t, "G-TLS-")
	ended.expectCause(t, 1, "G-TLS-1", "port 7443.*accepts TLS 1.0")
	ended.expectCause(t, 1, "G-TLS-4", "port 7070.*/metrics in plaintext")
	ended.expectCause(t, 1, "G-TLS-5", "port 7070.*/metrics to anyone")
}

// An answer is awaited for 15 s.
func (m liveMill) aSpecWaitsAsLongAsItIsTold(t *testing.T) {
	m = m.with("  bran: {from: [farmer], to: [wheel], ports: [7070], answer: {path: /bran}}")
	m.wireproof(t, "run", m.contractFlag(t), "--focus=C-HTTP-1", "--timeout-scale=1.2").expectCause(t, 1, "C-HTTP-1", "after 18s")
}
