package judge

import (
	"context"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// computePlatforms makes a subject's table of platforms, once, and notes how its network was read.
// It must end before any spec changes the subject.
func (j *Judge) computePlatforms(ctx context.Context, suite *subject.Suite) {
	j.mutex.Lock()
	done := slices.ContainsFunc(j.platforms, func(row result.Platform) bool { return row.Suite == suite.Name() })
	j.mutex.Unlock()
	if done || suite.Name() == result.EnvironmentSuite || j.Cluster.Known().Kube == nil {
		return
	}
	job := j.Job(suite)
	defer job.Close()
	var rows []result.Platform
	var network inventory.Network
	if err := job.Connect(); err == nil {
		rows = job.Platforms(ctx, !j.Selection.narrowed[suite.Name()])
		network = job.Detected()
	} else {
		for _, on := range platform.All() {
			unread := []result.Problem{{Path: "the cluster could not be read", Cause: err.Error()}}
			rows = append(rows, result.Platform{Suite: suite.Name(), ID: string(on.ID), Listed: suite.Contract.Lists(on.ID), Unknowns: unread})
		}
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.platforms = append(j.platforms, rows...)
	j.network, j.networkNotes = network, append(j.networkNotes, network.Notes()...)
}
