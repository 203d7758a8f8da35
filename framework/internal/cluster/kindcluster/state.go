// Package kindcluster creates and removes the three kind nodes and the outside host of a cluster.
package kindcluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/engine"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
)

// Cluster is one named cluster. All that belongs to it on this machine is in its folder or in its engine.
type Cluster struct {
	Name string
	Dir  string
	// State is nil while there is no trace of the cluster.
	State *State
}

// State is written before anything is created, so that whatever a killed run left can be found.
type State struct {
	Engine engine.Engine `json:"engine"`
	// Kept is set once a cluster that is to outlive its command has been created.
	Kept bool `json:"kept,omitempty"`
	// APIServer is where the forwarder sends connections, and Forwarder its process ID, if there is one.
	APIServer string `json:"apiServer,omitempty"`
	Forwarder int    `json:"forwarder,omitempty"`
}

// Open reads what is known of a cluster.
func Open(store cache.Dir, name string) (*Cluster, error) {
	cluster := &Cluster{Name: name, Dir: store.Path("clusters", name)}
	return cluster, cluster.Recall("state", &cluster.State)
}

// Lock keeps other commands from changing the cluster, until unlock is called or this process ends.
func Lock(store cache.Dir, name string) (unlock func(), err error) {
	if err := os.MkdirAll(store.Path("locks"), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(store.Path("locks", name))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another wireproof is using the cluster %q: wait for it, or choose another with --name", name)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Remember stores a value with the cluster.
func (c *Cluster) Remember(name string, value any) error {
	encoded, err := json.Marshal(value)
	file := filepath.Join(c.Dir, name+".json")
	if err = errors.Join(err, os.MkdirAll(c.Dir, 0o700)); err != nil {
		return err
	}
	if err := os.WriteFile(file+".partial", encoded, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".partial", file)
}

// Recall reads what Remember stored. It leaves the value alone if nothing was.
func (c *Cluster) Recall(name string, value any) error {
	encoded, err := os.ReadFile(filepath.Join(c.Dir, name+".json"))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(encoded, value)
}

// Begin records that the cluster is about to be created with an engine.
func (c *Cluster) Begin(with engine.Engine) error {
	c.State = &State{Engine: with}
	return c.save()
}

// Keep records that the cluster outlives this command.
func (c *Cluster) Keep() error {
	c.State.Kept = true
	return c.save()
}

func (c *Cluster) save() error { return c.Remember("state", c.State) }

// Kubeconfig is the cluster's private kubeconfig.
func (c *Cluster) Kubeconfig() string { return filepath.Join(c.Dir, "kubeconfig") }

// Registry holds the images that the nodes can pull.
func (c *Cluster) Registry() oci.Registry { return oci.Registry(filepath.Join(c.shared(), "registry")) }

// shared is the folder that the outside host sees.
func (c *Cluster) shared() string { return filepath.Join(c.Dir, "shared") }

// The prefix keeps clear of the user's own kind clusters and networks.
func (c *Cluster) kindName() string { return "wireproof-" + c.Name }
