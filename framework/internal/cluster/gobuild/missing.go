package gobuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const missingRemedy = "If the module proxy cannot be reached, check the network and GOPROXY. If it does not serve a version, " +
	"pin one that `go list -m -versions MODULE` names, with `go get MODULE@VERSION` in the folder of that go.mod. " +
	"--images pull needs fewer modules."

const parallelLookups = 12

type pin struct{ Path, Version string }

func (p pin) String() string { return p.Path + "@" + p.Version }

// missingPins tries the pins of a go.mod: all, or only those that its go.sum does not know. It returns a line for each that cannot
// be downloaded, and none if it cannot try them.
func (t Tree) missingPins(ctx context.Context, module string, onlyUnknown bool) []string {
	pins, pinsErr := t.pins(ctx, module)
	sums, sumsErr := os.ReadFile(t.Path(path.Join(module, "go.sum")))
	if onlyUnknown {
		pins = slices.DeleteFunc(pins, func(p pin) bool { return bytes.Contains(sums, []byte(p.Path+" "+p.Version)) })
	}
	if pinsErr != nil || sumsErr != nil || len(pins) == 0 {
		return nil
	}
	// One go command looks its modules up in turn.
	shares := slices.Collect(slices.Chunk(pins, 1+len(pins)/parallelLookups))
	missing := make([][]string, len(shares))
	var group sync.WaitGroup
	for i, share := range shares {
		group.Go(func() { missing[i] = tryPins(ctx, share, path.Join(module, "go.mod"), sums) })
	}
	group.Wait()
	return slices.Concat(missing...)
}

// tryPins works in a module that requires nothing, where one pin's failure does not keep the go command from trying the rest.
func tryPins(ctx context.Context, pins []pin, file string, sums []byte) (missing []string) {
	empty, err := os.MkdirTemp("", "wireproof-modules-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(empty) }()
	if os.WriteFile(filepath.Join(empty, "go.mod"), []byte("module empty\n"), 0o644) != nil ||
		os.WriteFile(filepath.Join(empty, "go.sum"), sums, 0o644) != nil {
		return nil
	}
	args := []string{"mod", "download", "-json"}
	for _, one := range pins {
		args = append(args, one.String())
	}
	// It fails if any download does, and says which in its output.
	output, _ := goCommand(ctx, empty, args...).Output()
	for results := json.NewDecoder(bytes.NewReader(output)); ; {
		var result struct {
			pin
			Error string
		}
		if results.Decode(&result) != nil {
			return missing
		}
		if result.Error != "" {
			reason := strings.Join(strings.Fields(strings.TrimPrefix(result.Error, result.String()+": ")), " ")
			missing = append(missing, fmt.Sprintf("  %s, pinned in %s: %s", result.pin, file, reason))
		}
	}
}

// pins lists what a go.mod requires, after its replacements.
func (t Tree) pins(ctx context.Context, module string) ([]pin, error) {
	var file struct {
		Require []pin
		Replace []struct{ Old, New pin }
	}
	err := goJSON(goCommand(ctx, t.Path(module), "mod", "edit", "-json"), &file)
	var pins []pin
	for _, required := range file.Require {
		used := required
		for _, replacement := range file.Replace {
			if replacement.Old == required || replacement.Old == (pin{Path: required.Path}) {
				used = replacement.New
			}
		}
		// A folder has no version.
		if used.Version != "" {
			pins = append(pins, used)
		}
	}
	return pins, err
}

func describeMissing(missing []string) error {
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("these Go modules cannot be downloaded:\n%s\n%s", strings.Join(missing, "\n"), missingRemedy)
}
