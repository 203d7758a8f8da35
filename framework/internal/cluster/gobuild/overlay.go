package gobuild

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
)

// writeOverlay stores replaced files in dir, and returns the index that go build's -overlay reads.
func (t Tree) writeOverlay(files map[string]string, dir string) (string, error) {
	replaced := map[string]string{}
	for name, content := range files {
		replacement := filepath.Join(dir, cache.Key(name))
		if err := os.WriteFile(replacement, []byte(content), 0o644); err != nil {
			return "", err
		}
		replaced[t.Path(name)] = replacement
	}
	encoded, err := json.Marshal(map[string]any{"Replace": replaced})
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, encoded, 0o644)
}
