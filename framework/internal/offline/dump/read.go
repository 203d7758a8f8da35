package dump

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Read loads a folder, an archive (.tar, .tar.gz, .tgz or .zip), a YAML or JSON
// file, or stdin if path is "-". Archives are never unpacked. A file that does
// not parse is no error: see Unreadable.
func Read(path string, stdin io.Reader) (*Dump, error) {
	d := &Dump{kinds: map[schema.GroupKind]map[string]map[string]*object{}}
	if err := d.read(path, stdin); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return d, nil
}

func (d *Dump) read(path string, stdin io.Reader) error {
	if path == "-" {
		return d.readStream(file{name: "standard input"}, stdin)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	location := filepath.ToSlash(absolute)
	f, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	switch name := strings.ToLower(path); {
	case info.IsDir():
		return d.readTree(os.DirFS(path), location)
	case strings.HasSuffix(name, ".zip"):
		return d.readZip(f, info.Size())
	case strings.HasSuffix(name, ".tar"):
		return d.readTar(f)
	case strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		return d.readCompressedTar(f)
	case info.Size() > MaxFileBytes:
		return fileTooLarge(path)
	default:
		return d.readStream(file{name: path, location: location}, f)
	}
}

func (d *Dump) readStream(f file, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return err
	}
	if len(data) > MaxFileBytes {
		return fileTooLarge(f.name)
	}
	d.addFile(f, data)
	return nil
}
