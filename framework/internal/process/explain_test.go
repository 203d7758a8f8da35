package process_test

import (
	"errors"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/process"
)

func TestAFailureLeadsWithItsCause(t *testing.T) {
	for name, each := range map[string]struct{ script, cause string }{
		"after progress":          {"seq 99; echo 'no space left' >&2", "no space left"},
		"amid progress":           {"echo 'p: compile: signal: killed' >&2; seq 99 >&2", "p: compile: signal: killed"},
		"before a stack trace":    {"echo 'error: kubelet is not healthy' >&2; seq 99 >&2", "error: kubelet is not healthy"},
		"on standard output":      {"echo 'E: Invalid Release file'; seq 99 >&2", "E: Invalid Release file"},
		"first of many":           {"echo '# p' >&2; for n in $(seq 40); do echo a.go:$n:1: undefined >&2; done", "a.go:1:1: undefined"},
		"before a hint":           {"echo 'docker: Error response from daemon: denied' >&2; echo 'See help' >&2", "docker: Error response from daemon: denied"},
		"after an unended output": {"printf half; echo broken >&2", "broken"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			_, err := process.Run(t.Context(), "sh", "-c", each.script+"; exit 7")
			g.Expect(err).To(MatchError(HavePrefix(each.cause + "\nsh -c ")))
			exit, _ := errors.AsType[*exec.ExitError](err)
			g.Expect(exit.ExitCode()).To(Equal(7))
		})
	}
}
