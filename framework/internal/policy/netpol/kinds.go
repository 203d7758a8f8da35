package netpol

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"

	"github.com/wireproof/wireproof/framework/internal/result"
)

const (
	networkPolicyKind     = "NetworkPolicy"
	ciliumKind            = "CiliumNetworkPolicy"
	ciliumClusterwideKind = "CiliumClusterwideNetworkPolicy"
	adminKind             = "AdminNetworkPolicy"
	baselineKind          = "BaselineAdminNetworkPolicy"
	clusterKind           = "ClusterNetworkPolicy"
)

// Kind is a kind of network policy.
type Kind struct {
	schema.GroupKind
	// Versions has the newest first.
	Versions              []string
	Namespaced, Evaluated bool
	read                  decoder
}

// decoder fails if it cannot tell whom a policy selects.
type decoder func(plugin Plugin, object result.Object, data []byte) ([]*model, error)

const namespaced, clusterwide = true, false

func kindOf(group, name string, namespaced bool, read decoder, versions ...string) Kind {
	return Kind{schema.GroupKind{Group: group, Kind: name}, versions, namespaced, read != nil, read}
}

var kinds = []Kind{
	kindOf(networkingv1.GroupName, networkPolicyKind, namespaced, readNetworkPolicy, "v1"),
	kindOf("cilium.io", ciliumKind, namespaced, readCiliumPolicy, "v2"),
	kindOf("cilium.io", ciliumClusterwideKind, clusterwide, readCiliumPolicy, "v2"),
	kindOf("policy.networking.k8s.io", adminKind, clusterwide, readAdminPolicy, "v1alpha1"),
	kindOf("policy.networking.k8s.io", baselineKind, clusterwide, readAdminPolicy, "v1alpha1"),
	kindOf("policy.networking.k8s.io", clusterKind, clusterwide, readAdminPolicy, "v1beta1", "v1alpha2"),

	kindOf("projectcalico.org", "NetworkPolicy", namespaced, nil, "v3"),
	kindOf("projectcalico.org", "GlobalNetworkPolicy", clusterwide, nil, "v3"),
	kindOf("crd.projectcalico.org", "NetworkPolicy", namespaced, nil, "v1"),
	kindOf("crd.projectcalico.org", "GlobalNetworkPolicy", clusterwide, nil, "v1"),
	kindOf("crd.antrea.io", "NetworkPolicy", namespaced, nil, "v1beta1"),
	kindOf("crd.antrea.io", "ClusterNetworkPolicy", clusterwide, nil, "v1beta1"),
	kindOf("k8s.ovn.org", "EgressFirewall", namespaced, nil, "v1"),
	kindOf("network.openshift.io", "EgressNetworkPolicy", namespaced, nil, "v1"),
	kindOf("k8s.cni.cncf.io", "MultiNetworkPolicy", namespaced, nil, "v1beta1"),
	kindOf("networking.gke.io", "FQDNNetworkPolicy", namespaced, nil, "v1alpha1"),
	kindOf("networking.k8s.aws", "ApplicationNetworkPolicy", namespaced, nil, "v1alpha1"),
	kindOf("networking.k8s.aws", "ClusterNetworkPolicy", clusterwide, nil, "v1alpha1"),
}

// Kinds lists every kind that Read looks for.
func Kinds() []Kind { return slices.Clone(kinds) }

// LookUpKind finds one of Kinds. Any other is taken to be namespaced, and is not evaluated.
func LookUpKind(name schema.GroupKind) (kind Kind, known bool) {
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.GroupKind == name }); i >= 0 {
		return kinds[i], true
	}
	return Kind{GroupKind: name, Namespaced: true}, false
}

// Of reads policies of any kinds, typed or unstructured. It passes over other objects, but for those of an
// unknown kind whose name ends in NetworkPolicy.
func Of(plugin Plugin, objects ...client.Object) Policies {
	return reading(plugin, objects, nil)
}

func modelsOf(plugin Plugin, object client.Object) []*model {
	gvk := object.GetObjectKind().GroupVersionKind()
	if _, typed := object.(*networkingv1.NetworkPolicy); typed {
		gvk = networkingv1.SchemeGroupVersion.WithKind(networkPolicyKind)
	}
	kind, known := LookUpKind(gvk.GroupKind())
	if !known && !strings.HasSuffix(kind.Kind, networkPolicyKind) {
		return nil
	}
	named := kind.object(object.GetNamespace(), object.GetName())
	models, err := kind.decode(plugin, named, gvk.Version, object)
	if err != nil {
		return []*model{unreadable(named, scope(named), err.Error())}
	}
	if cause, unenforced := plugin.Unenforced[kind.Kind]; unenforced {
		for i, m := range models {
			models[i] = unreadable(named, m.subject, cause)
		}
	}
	return models
}

// object gives a kind that is not evaluated its group, since several groups use the same names.
func (k Kind) object(namespace, name string) result.Object {
	object := result.Object{Kind: k.Kind, Name: name}
	if !k.Evaluated {
		object.Kind = k.String()
	}
	if k.Namespaced {
		object.Namespace = namespace
	}
	return object
}

func (k Kind) decode(plugin Plugin, named result.Object, version string, object client.Object) ([]*model, error) {
	switch {
	case !k.Evaluated:
		return nil, errors.New("wireproof does not read this kind")
	case !slices.Contains(k.Versions, version):
		return nil, fmt.Errorf("its version is %q, not %s", version, strings.Join(k.Versions, " or "))
	case k.Namespaced && named.Namespace == "":
		return nil, errors.New("it has no namespace")
	}
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return k.read(plugin, named, data)
}

// ignored is a field that may be there, and means nothing to us.
type ignored = json.RawMessage

// envelope is what every object has beside its spec.
type envelope struct {
	APIVersion ignored `json:"apiVersion"`
	Kind       ignored `json:"kind"`
	Metadata   ignored `json:"metadata"`
	Status     ignored `json:"status"`
}

func decodeStrictly(data []byte, into any) error {
	unknown, err := strictjson.UnmarshalStrict(data, into)
	if err == nil && len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

const maxTerms = 100

func checkSize(selector *metav1.LabelSelector) error {
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > maxTerms {
		return notEvaluated{fmt.Errorf("a selector has more than %d terms", maxTerms)}
	}
	return nil
}
