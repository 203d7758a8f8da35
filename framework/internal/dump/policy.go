package dump

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

var networkPolicy = schema.GroupKind{Group: networkingv1.GroupName, Kind: "NetworkPolicy"}

func isPolicy(kind string) bool { return strings.HasSuffix(kind, networkPolicy.Kind) }

var errRepeatedField = errors.New("repeated field")

// otherPolicyKinds restrict traffic by other means than the network plugin's policies.
var otherPolicyKinds = []string{
	"AuthorizationPolicy.security.istio.io", "AuthorizationPolicy.policy.linkerd.io", "Server.policy.linkerd.io", "MeshTrafficPermission.kuma.io",
	"ServiceIntentions.consul.hashicorp.com", "SecurityGroupPolicy.vpcresources.k8s.aws", "SecurityPolicy.nsx.vmware.com", "SecurityGroup.kubeovn.io",
	"IngressNodeFirewall.ingressnodefirewall.openshift.io",
}

// KindsEndingIn returns the kinds of the dump whose names end so. Each is listed across namespaces.
func (d *Dump) KindsEndingIn(suffix string) (found []metav1.APIResource, err error) {
	for kind := range d.kinds {
		if strings.HasSuffix(kind.Kind, suffix) {
			// A dump serves an object in whichever version is asked for.
			found = append(found, metav1.APIResource{Group: kind.Group, Version: "v1", Kind: kind.Kind})
		}
	}
	return found, nil
}

// checkPolicy refuses a policy that would be read with another meaning than its author's.
func checkPolicy(typed runtime.Object, stored bool, unknown, repeated []string) error {
	// Kubernetes 1.24 to 1.27 gave policies a status, and older ones other metadata.
	unknown = slices.DeleteFunc(unknown, func(field string) bool { return field == "status" || stored && !strings.HasPrefix(field, "spec") })
	switch {
	case len(repeated) > 0:
		return fmt.Errorf("%w %s", errRepeatedField, strings.Join(repeated, ", "))
	case len(unknown) > 0:
		return fmt.Errorf("unknown field %s", strings.Join(unknown, ", "))
	}
	policy, is := typed.(*networkingv1.NetworkPolicy)
	if !is {
		return nil
	}
	err := netpol.Validate(&policy.Spec)
	errs := apivalidation.ValidateObjectMeta(&policy.ObjectMeta, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	// A stored policy's names were taken once, and may have been obfuscated since.
	if len(errs) > 0 && !stored {
		err = fmt.Errorf("%s: %s", errs[0].Field, cmp.Or(errs[0].Detail, errs[0].Type.String()))
	}
	if err != nil {
		return fmt.Errorf("the API server would refuse it: %w", err)
	}
	return nil
}

// markUnread keeps a policy from being served, and from being forgotten.
func (d *Dump) markUnread(ref reference, cause error) {
	if len(validation.IsDNS1123Label(ref.namespace)) > 0 {
		// It could be meant for any.
		ref.namespace = ""
	} else {
		d.collect(ref.GroupKind, ref.namespace)
	}
	d.withheld[ref] = cause
}

func briefly(cause error) string { return Printable(fmt.Sprintf("%.300s", cause)) }

// UnreadPolicies returns the policies that could not be taken as written. List leaves them out.
func (d *Dump) UnreadPolicies() []netpol.Unread {
	var unread []netpol.Unread
	for _, ref := range slices.SortedFunc(maps.Keys(d.withheld), func(a, b reference) int { return cmp.Compare(a.String(), b.String()) }) {
		unread = append(unread, netpol.Unread{Policy: ref.object(), Cause: briefly(d.withheld[ref])})
	}
	return unread
}

// embeddedPolicyKind returns the kind of a policy that is inside another object, which some controller would apply.
func embeddedPolicyKind(value any) string {
	var inner []any
	switch value := value.(type) {
	case []any:
		inner = value
	case map[string]any:
		if kind, _ := value["kind"].(string); isPolicy(kind) && value["apiVersion"] != nil && (value["spec"] != nil || value["data"] != nil) {
			return kind
		}
		inner = slices.Collect(maps.Values(value))
	}
	kind := ""
	for _, field := range inner {
		kind = max(kind, embeddedPolicyKind(field))
	}
	return kind
}
