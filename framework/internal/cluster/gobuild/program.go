package gobuild

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

// PlatformModule pins Cilium, cert-manager and CoreDNS.
const PlatformModule = "scripts/modules/platform"

// Program is a Go command that runs in the cluster.
type Program struct {
	Name string `json:"name"`
	// Module is the folder of its go.mod, in the tree.
	Module  string `json:"module"`
	Package string `json:"package"`
	// Sources lists the folders of the module that it is compiled from.
	Sources []string `json:"sources,omitempty"`
	Tags    string   `json:"tags,omitempty"`
	// Stamp is a string variable to set, as IMPORTPATH.NAME=VALUE.
	Stamp string `json:"stamp,omitempty"`
	// Overlay replaces the content of files, named by their path in the tree.
	Overlay map[string]string `json:"-"`
}

// One compile at a time: two would each compile the packages that they share.
var compiler sync.Mutex

// Binary returns the program, built for Linux on the given architecture.
func (t Tree) Binary(ctx context.Context, program Program, arch string) (string, error) {
	// A release holds only our own programs. The others may be in the cache, under the same key as for a checkout.
	if t.Released && exists(t.Root, ReleasedBinary(program, arch)) {
		return t.Path(ReleasedBinary(program, arch)), nil
	}
	key, err := t.key(program, arch)
	if err != nil {
		return "", err
	}
	dir, err := t.Cache.Entry(ctx, program.Name, key, func(dir string) error {
		compiler.Lock()
		defer compiler.Unlock()
		if err := ctx.Err(); err != nil {
			return err
		}
		return t.Log.Watch(ctx, "compile "+program.Name, func(ctx context.Context) error { return t.compile(ctx, program, arch, dir) })
	})
	return filepath.Join(dir, program.Name), err
}

func (t Tree) key(program Program, arch string) (string, error) {
	sources, err := cache.TreeKey(os.DirFS(t.Path(program.Module)), append([]string{"go.mod", "go.sum"}, program.Sources...)...)
	return cache.Key(sources, program, arch), err
}

// ReleasedBinary is where a release keeps a program.
func ReleasedBinary(program Program, arch string) string {
	return path.Join(releasedPrograms, arch, program.Name)
}

func (t Tree) compile(ctx context.Context, program Program, arch, dir string) error {
	link := "-s -w"
	if program.Stamp != "" {
		link += " -X " + program.Stamp
	}
	overlay, err := t.writeOverlay(program.Overlay, dir)
	if err != nil {
		return err
	}
	command := goCommand(ctx, t.Path(program.Module), "build", "-v", "-trimpath", "-buildvcs=false", "-tags="+program.Tags, "-ldflags="+link,
		"-overlay="+overlay, "-o", filepath.Join(dir, program.Name), program.Package)
	// Memory is cheaper than cores here, so the compiler collects garbage less often.
	command.Env = append(command.Env, "GOARCH="+arch, "GOGC=400", "GOMEMLIMIT=3GiB")
	command.Stderr = progress.Lines(ctx, "packages")
	_, err = process.Output(command)
	return err
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := process.Command(ctx, "go", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOWORK=off")
	return command
}

// goJSON decodes what a go command prints.
func goJSON(command *exec.Cmd, into any) error {
	printed, err := process.Output(command)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(printed), into)
}
