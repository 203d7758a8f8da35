package contract

import (
	"fmt"
	"io"
	"os"
)

// maxFileBytes is about a hundred times the size of the Kueue contract.
const maxFileBytes = 1 << 20

// ReadFile reads a contract or a known-issues file, and refuses one that is too large without reading it all.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return content, err
}
