package dump

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

var scheme = sync.OnceValue(kube.NewScheme)

func isClusterScoped(kind schema.GroupKind) bool {
	policy, known := netpol.LookUpKind(kind)
	return known && !policy.Namespaced || kube.IsClusterScoped(kind)
}

// isNamespaced knows the custom resources that are looked for by namespace.
func isNamespaced(kind schema.GroupKind) bool {
	policy, known := netpol.LookUpKind(kind)
	return known && policy.Namespaced || slices.Contains([]string{
		"Certificate.cert-manager.io", "Issuer.cert-manager.io", "DeploymentConfig.apps.openshift.io",
		"Rollout.argoproj.io", "ClusterServiceVersion.operators.coreos.com",
		"ServiceMonitor.monitoring.coreos.com", "PodMonitor.monitoring.coreos.com",
	}, kind.String())
}
