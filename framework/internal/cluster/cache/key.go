package cache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
)

// Key digests the inputs of an entry.
func Key(inputs ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", inputs)))[:16]
}

// TreeKey digests the names and contents of the files under the given paths, tests aside.
// It does not depend on where the tree is, so that clones share entries.
func TreeKey(tree fs.FS, paths ...string) (string, error) {
	var inputs []any
	for _, root := range paths {
		err := fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
				return err
			}
			content, err := fs.ReadFile(tree, name)
			inputs = append(inputs, name, sha256.Sum256(content))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return Key(inputs...), nil
}
