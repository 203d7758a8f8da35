package gobuild

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/process"
)

const missingRemedy = "If the module proxy cannot be reached, check the network and GOPROXY. If it does not serve a version, " +
	"pin one that `go list -m -versions MODULE` names, with `go get MODULE@VERSION` in the folder of that go.mod. " +
	"--images pull needs fewer modules."

type pin struct{ Path, Version string }

func (p pin) String() string { return p.Path + "@" + p.Version }

// missingPin is a module that cannot be downloaded.
type missingPin struct {
	pin
	file, reason string
}

// missingPins tries each pin of a go.mod. It finds none if it cannot try them.
func (t Tree) missingPins(ctx context.Context, module string) (missing []missingPin) {
	pins, err := t.pins(ctx, module)
	if err != nil {
		return nil
	}
	// Outside any module, one pin's failure does not keep the go command from trying the rest.
	outside, err := os.MkdirTemp("", "wireproof-modules-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(outside) }()
	command := goCommand(ctx, outside, append([]string{"mod", "download", "-json"}, pins...)...)
	command.Env = append(command.Env, parallelDownloads)
	// It fails if any download does, and says which in its output.
	output, _ := command.Output()
	for results := json.NewDecoder(bytes.NewReader(output)); ; {
		var result struct{ Path, Version, Error string }
		if results.Decode(&result) != nil {
			return missing
		}
		if tried := (pin{result.Path, result.Version}); result.Error != "" {
			reason := strings.Join(strings.Fields(strings.TrimPrefix(result.Error, tried.String()+": ")), " ")
			missing = append(missing, missingPin{tried, path.Join(module, "go.mod"), reason})
		}
	}
}

// pins lists what a go.mod requires, after its replacements, as MODULE@VERSION.
func (t Tree) pins(ctx context.Context, module string) ([]string, error) {
	described, err := process.Output(goCommand(ctx, t.Path(module), "mod", "edit", "-json"))
	if err != nil {
		return nil, err
	}
	var file struct {
		Require []pin
		Replace []struct{ Old, New pin }
	}
	err = json.Unmarshal([]byte(described), &file)
	var pins []string
	for _, required := range file.Require {
		used := required
		for _, replacement := range file.Replace {
			if replacement.Old == required || replacement.Old == (pin{Path: required.Path}) {
				used = replacement.New
			}
		}
		// A folder has no version.
		if used.Version != "" {
			pins = append(pins, used.String())
		}
	}
	return pins, err
}

func describeMissing(missing []missingPin) error {
	if len(missing) == 0 {
		return nil
	}
	lines := []string{"these Go modules cannot be downloaded:"}
	for _, one := range missing {
		lines = append(lines, fmt.Sprintf("  %s, pinned in %s: %s", one.pin, one.file, one.reason))
	}
	return errors.New(strings.Join(append(lines, missingRemedy), "\n"))
}
