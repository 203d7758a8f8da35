package gobuild

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/progress"
)

// The go command downloads as many modules at once as it may use cores.
const parallelDownloads = "GOMAXPROCS=16"

// Needs is what some part of the set-up takes from Go modules.
type Needs struct {
	Programs  []Program
	Upstreams []Upstream
}

// Resolve downloads every module that is needed, so that none fails after a long compile. Its error names all that are missing.
// It does nothing when every program is at hand.
func (t Tree) Resolve(ctx context.Context, arch string, needs ...Needs) error {
	if t.Released {
		return nil
	}
	byModule, err := t.outstanding(arch, needs)
	if err != nil || len(byModule) == 0 {
		return err
	}
	return t.Log.Watch(ctx, "get the Go modules", func(ctx context.Context) error {
		modules := slices.Sorted(maps.Keys(byModule))
		// A pin that was changed by hand needs no other download to be found out.
		var mistyped []string
		for _, module := range modules {
			mistyped = append(mistyped, t.missingPins(ctx, module, true)...)
		}
		if len(mistyped) > 0 {
			return describeMissing(mistyped)
		}
		missing, failures := make([][]string, len(modules)), make([]error, len(modules))
		var group sync.WaitGroup
		for i, module := range modules {
			group.Go(func() {
				if failures[i] = t.download(ctx, arch, byModule[module]); failures[i] == nil {
					return
				}
				// The go command stops at the first missing module, or blames go.sum for it.
				if missing[i] = t.missingPins(ctx, module, false); len(missing[i]) > 0 {
					failures[i] = nil
				}
			})
		}
		group.Wait()
		return errors.Join(describeMissing(slices.Concat(missing...)), errors.Join(failures...))
	})
}

// outstanding groups needs by the folder of their go.mod, less the programs in the cache. It is empty if those are all.
func (t Tree) outstanding(arch string, needs []Needs) (map[string]Needs, error) {
	byModule := map[string]Needs{}
	var upstreams []Upstream
	for _, need := range needs {
		upstreams = append(upstreams, need.Upstreams...)
		for _, program := range need.Programs {
			key, err := t.key(program, arch)
			if err != nil {
				return nil, err
			}
			if !exists(t.Cache.EntryPath(program.Name, key), program.Name) {
				byModule[program.Module] = Needs{Programs: append(byModule[program.Module].Programs, program)}
			}
		}
	}
	if len(byModule) == 0 {
		return byModule, nil
	}
	for _, upstream := range upstreams {
		need := byModule[upstream.PinnedBy]
		need.Upstreams = append(need.Upstreams, upstream)
		byModule[upstream.PinnedBy] = need
	}
	return byModule, nil
}

// download gets only the modules that hold an imported package, which are fewer than a go.mod pins.
func (t Tree) download(ctx context.Context, arch string, need Needs) error {
	for _, program := range need.Programs {
		command := goCommand(ctx, t.Path(program.Module), "list", "-deps", "-buildvcs=false", "-tags="+program.Tags, "-f={{if false}}{{end}}", program.Package)
		command.Env = append(command.Env, "GOARCH="+arch, parallelDownloads)
		command.Stderr = progress.Lines(ctx, "modules for "+program.Name)
		if _, err := process.Output(command); err != nil {
			return err
		}
	}
	for _, upstream := range need.Upstreams {
		if _, err := t.Files(ctx, upstream); err != nil {
			return err
		}
	}
	return nil
}
