// Package upstreamtest gives the tests of its sibling packages the files of the pinned Kueue module.
package upstreamtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Components returns Kueue's config/components folder. It skips the test when the module has not been downloaded.
func Components(t *testing.T) fs.FS {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kueue")
	list.Dir = "../../../../scripts/modules/kueue"
	list.Env = append(os.Environ(), "GOPROXY=off")
	output, err := list.Output()
	module := strings.TrimSpace(string(output))
	if err != nil || module == "" {
		t.Skip("Kueue's module is not in the cache: run `go mod download sigs.k8s.io/kueue` in scripts/modules/kueue")
	}
	return os.DirFS(filepath.Join(module, "config", "components"))
}
