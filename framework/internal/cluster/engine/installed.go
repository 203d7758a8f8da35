package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
)

// What gives each engine root.
var rootful = map[string]string{
	Docker: "Use the system's daemon: unset DOCKER_HOST, and run `docker context use default`",
	Podman: "Run wireproof as root or, with a Podman machine, run `podman machine set --rootful` while it is stopped",
}

// Installed returns the user's own engine: the one named, or else the first that can run a cluster.
func Installed(ctx context.Context, name string) (Engine, error) {
	names := []string{Docker, Podman}
	if name != "" {
		names = []string{name}
	}
	var unfit, silent []error
	for _, name := range names {
		program, err := exec.LookPath(name)
		if err != nil {
			silent = append(silent, err)
			continue
		}
		engine := Engine{Name: name, Program: program}
		if err := engine.WhyElsewhere(ctx); err != nil {
			unfit = append(unfit, err)
			continue
		}
		about, err := engine.ask(ctx)
		if err != nil {
			silent = append(silent, err)
			continue
		}
		if err = about.whyUnfit(name); err == nil {
			return engine, nil
		}
		unfit = append(unfit, err)
	}
	if len(unfit) > 0 {
		return Engine{}, errors.Join(unfit...)
	}
	return Engine{}, fmt.Errorf("no container engine answers. Start one or, on Debian or Ubuntu, install one:\n"+
		"  sudo apt-get install docker.io && sudo usermod -aG docker \"$USER\"\n%w", errors.Join(silent...))
}

// info is what either engine says of itself. Only Podman has Host.
type info struct {
	SecurityOptions []string
	Host            *struct{ Security struct{ Rootless bool } }
}

func (e Engine) ask(ctx context.Context) (about info, err error) {
	// A client on the PATH does not mean that there is an engine, and an older Docker's info succeeds without one.
	if _, err := e.Run(ctx, "ps"); err != nil {
		return about, err
	}
	described, err := e.Run(ctx, "info", "--format", "{{json .}}")
	if err != nil {
		return about, err
	}
	if err := json.Unmarshal([]byte(described), &about); err != nil {
		return about, fmt.Errorf("%s info: %w", e.Name, err)
	}
	return about, nil
}

func (i info) whyUnfit(name string) error {
	isPodman := i.Host != nil
	switch {
	case isPodman && name == Docker:
		return errors.New("docker is Podman under another name here, which works only as --engine podman")
	case (isPodman && i.Host.Security.Rootless) || slices.Contains(i.SecurityOptions, "name=rootless"):
		return fmt.Errorf("%s is rootless, and Cilium cannot mount its BPF file system there. %s", name, rootful[name])
	}
	return nil
}
