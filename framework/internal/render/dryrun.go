package render

import (
	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	releasecommon "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
)

// dryRun has Helm install or upgrade a chart.
// It is the server's kind of dry run, since the client's has no lookup and claims APIs that no cluster serves any more.
func dryRun(helm *action.Configuration, loaded *chart.Chart, values map[string]any, options Options) (*release.Release, error) {
	// The caller has checked the version, where it is known.
	loaded.Metadata.KubeVersion = ""
	if options.Target.Upgrade {
		earlier := &release.Release{Name: options.Release, Namespace: options.Namespace, Version: 1, Info: &release.Info{Status: releasecommon.StatusDeployed}}
		if err := helm.Releases.Create(earlier); err != nil {
			return nil, err
		}
		upgrade := action.NewUpgrade(helm)
		upgrade.DryRunStrategy, upgrade.ResetValues = action.DryRunServer, true
		upgrade.SkipSchemaValidation = !selfContained(loaded)
		return asRelease(upgrade.Run(options.Release, loaded, values))
	}
	install := action.NewInstall(helm)
	install.DryRunStrategy = action.DryRunServer
	install.ReleaseName, install.Namespace = options.Release, options.Namespace
	install.SkipSchemaValidation = !selfContained(loaded)
	return asRelease(install.Run(loaded, values))
}

func asRelease(result any, err error) (*release.Release, error) {
	made, _ := result.(*release.Release)
	return made, err
}
