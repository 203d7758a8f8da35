package cluster

import (
	"errors"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/kindcluster"
)

// ErrNoKeptCluster is returned to commands that need one.
var ErrNoKeptCluster = errors.New("there is no kept cluster: start one with `wireproof up`")

// Kept returns the kept cluster without taking hold of it, ready to be reached.
func Kept(name string) (*kindcluster.Cluster, error) {
	store, err := cache.Default()
	if err != nil {
		return nil, err
	}
	cluster, err := kindcluster.Open(store, name)
	if err != nil {
		return nil, err
	}
	if cluster.State == nil || !cluster.State.Kept {
		return nil, ErrNoKeptCluster
	}
	return cluster, cluster.EnsureForwarder()
}
