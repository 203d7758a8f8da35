package dump

import "fmt"

// The limits leave room for a real must-gather of 2 GB, which is mostly logs.
const (
	// MaxFiles is the most files and folders in one input.
	MaxFiles = 1_000_000
	// MaxBytes is the most that one input may hold, uncompressed, with its logs.
	MaxBytes = 32 << 30
	// MaxManifestBytes is the most YAML and JSON in one input.
	MaxManifestBytes = 4 << 30
	// MaxFileBytes is the size of the largest YAML or JSON file.
	MaxFileBytes = 256 << 20
)

// budget adds up declared sizes, so that a refusal comes before the reading.
type budget struct {
	files                int
	bytes, manifestBytes int64
}

func (b *budget) spend(name string, size int64) error {
	b.files++
	b.bytes += size
	if wanted(name) {
		if size > MaxFileBytes {
			return fileTooLarge(name)
		}
		b.manifestBytes += size
	}
	const advice = "pass only the folders of the namespaces that matter"
	switch {
	case b.files > MaxFiles:
		return fmt.Errorf("over the limit of %d files: %s", MaxFiles, advice)
	case size < 0 || size > MaxBytes || b.bytes > MaxBytes:
		return fmt.Errorf("over the limit of %d GiB uncompressed: %s", MaxBytes>>30, advice)
	case b.manifestBytes > MaxManifestBytes:
		return fmt.Errorf("over the limit of %d GiB of YAML and JSON: %s", MaxManifestBytes>>30, advice)
	}
	return nil
}

func fileTooLarge(name string) error {
	return fmt.Errorf("%q is over the limit of %d MiB for one YAML or JSON file: split it, or leave it out", name, MaxFileBytes>>20)
}
