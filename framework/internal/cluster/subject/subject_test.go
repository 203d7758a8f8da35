package subject

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheBuiltInSuitesLoad(t *testing.T) {
	for _, name := range []string{"environment", "kueue", "maas", "bench"} {
		NewWithT(t).Expect(BuiltIn(name)).To(HaveField("Contract.Name", name))
	}
}

func TestAMissingFileIsNotTakenForAReference(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.Mkdir(filepath.Join(dir, "bin"), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "bin", "operator"), nil, 0o755)).To(Succeed())
	g.Expect(locate(dir, "bin/operator")).To(Equal(filepath.Join(dir, "bin", "operator")))
	g.Expect(locate(dir, "example.test/operator:1")).To(Equal("example.test/operator:1"))
	for _, missing := range []string{"bin/operater", "./operator", "operator.tar", "/no/such"} {
		g.Expect(locate(dir, missing)).Error().To(MatchError(os.ErrNotExist), missing)
	}
}

func TestABinaryGoesWhereTheCommandLooks(t *testing.T) {
	for command, path := range map[string]string{"/manager": "/manager", "kueue-operator": "/usr/bin/kueue-operator", "./run": "/app/run"} {
		NewWithT(t).Expect(commandPath(map[string]any{"command": []any{command}, "workingDir": "/app"})).To(Equal(path))
	}
}

func TestASubjectsNameHoldsNoVersion(t *testing.T) {
	NewWithT(t).Expect(baseName("example.test:5000/team/operator:1.4@sha256:00")).To(Equal("operator"))
}
