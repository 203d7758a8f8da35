package ginkgorun

import (
	"context"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Manifests returns what the subject was installed from, if wireproof installed it.
func (j *Job) Manifests() kube.Objects {
	if j.Installed == nil {
		return nil
	}
	return j.Installed.Manifests
}

// Platforms computes the job's table, for result.Run.SettlePlatforms. allSelected is as in result.Here.
func (j *Job) Platforms(ctx context.Context, allSelected bool) []result.Platform {
	rows := j.Prover().Platforms(ctx, j.Manifests(), platform.All()...)
	on := j.Contract.Platform()
	// A cluster of someone else's is a platform only if it shows that: --platform makes it none.
	isShown := j.Detected().Platform.ID == on.ID && j.Asked.Platform == ""
	for i := range rows {
		rows[i].Unit = j.Unit
		if rows[i].ID == string(on.ID) && (j.Dump != nil || j.Platform != "" || isShown) {
			rows[i].Here = &result.Here{AllSelected: allSelected, Caveat: j.caveat(on)}
		}
	}
	return rows
}

func (j *Job) caveat(on platform.Platform) string {
	own := j.Plugin()
	switch {
	case j.Dump != nil:
		return ""
	case j.Platform != "" && (on.ID == platform.GKE || on.ID == platform.OpenShift):
		return fmt.Sprintf("the layout of %s with %s, and not the vendor's plugin", on.Name, own.Name)
	case slices.ContainsFunc(on.Plugins, func(other netpol.Plugin) bool { return other.ID != own.ID }):
		return "packets with this cluster's network plugin, and other plugins are computed"
	default:
		return ""
	}
}
