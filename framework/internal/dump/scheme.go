package dump

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(s))
	utilruntime.Must(apiextensionsv1.AddToScheme(s))
	utilruntime.Must(apiregistrationv1.AddToScheme(s))
	return s
})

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
