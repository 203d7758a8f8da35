// Package rights says what a run needs of an existing cluster's RBAC, and which of it is missing.
package rights

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Rules are those of a role.
type Rules = []rbacv1.PolicyRule

// rule takes its resources and its verbs as words.
func rule(group, resources, verbs string, names ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: strings.Fields(resources), Verbs: strings.Fields(verbs), ResourceNames: names}
}

// anyRun is what both kinds of run need. OpenShift lets an object hold up its owner's deletion only for who may update the owner's finalizers.
func anyRun(clusterwide bool) Rules {
	rules := append(Removal(!clusterwide),
		rule("", "pods", "get list create delete"),
		rule("", "pods/exec", "get create"),
		rule("", "pods/ephemeralcontainers", "update"),
		rule("", "services", "get list"),
		rule("", "configmaps", "get"),
		rule("apps", "deployments daemonsets statefulsets", "get list"),
		rule("batch", "cronjobs", "get list"),
		rule("discovery.k8s.io", "endpointslices", "get list"),
		rule("networking.k8s.io", "networkpolicies", "get"),
		rule("policy", "poddisruptionbudgets", "list"),
	)
	for _, kind := range netpol.Kinds() {
		resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
		if kind.Namespaced || clusterwide {
			rules = append(rules, rule(kind.Group, strings.Replace(resource.Resource, "multinetwork", "multi-network", 1), "list"))
		}
	}
	return rules
}

// WholeCluster is what any run needs that is not confined.
func WholeCluster() Rules {
	return append(anyRun(true),
		rule("", "namespaces", "create"),
		rule("*", "*", "list"),
		rule("", "nodes", "list"),
		rule("", "serviceaccounts", "get create delete"),
		rule("admissionregistration.k8s.io", "mutatingwebhookconfigurations validatingwebhookconfigurations", "list"),
		rule("apiextensions.k8s.io", "customresourcedefinitions", "list"),
		rule("apiregistration.k8s.io", "apiservices", "list"),
		rule("cilium.io", "ciliumendpoints", "list"),
		rule("networking.k8s.io", "networkpolicies", "create"),
		rule(rbacv1.GroupName, "roles rolebindings clusterroles clusterrolebindings", "create"),
		rule(rbacv1.GroupName, "clusterroles/finalizers", "update"),
		rule(rbacv1.GroupName, "clusterroles", "bind", "system:openshift:scc:privileged"),
	)
}

// Confined is what any confined run needs in each of its namespaces.
func Confined() Rules {
	return append(anyRun(false),
		rule("", "namespaces", "get"),
		rule("", "configmaps", "create"),
		rule("", "configmaps/finalizers", "update"),
		rule("batch", "jobs", "create"),
		rule("batch", "jobs/finalizers", "update"),
	)
}

// Webhooks is what a contract needs whose subject has webhooks or APIServices, beside the dry runs of the kinds that they are for.
func Webhooks() Rules {
	return Rules{
		rule("admissionregistration.k8s.io", "mutatingwebhookconfigurations", "create delete"),
		rule("", "pods/proxy", "get create"),
		rule("", "configmaps", "create"),
	}
}

// PullSecret returns what it takes to read the agent's pull secret, and to copy it.
func PullSecret(name string) (read, duplicate Rules) {
	return Rules{rule("", "secrets", "get", name)}, Rules{rule("", "secrets", "create")}
}

// Undo is what it takes to record a change in a namespace, and to apply the record.
func Undo() Rules {
	return Rules{rule(rbacv1.GroupName, "roles", "create delete"), rule("", "secrets", "get create")}
}

// Removal is what it takes to remove what dead runs left.
func Removal(confined bool) Rules {
	rules := Rules{
		rule("batch", "jobs", "get list delete"),
		rule("coordination.k8s.io", "leases", "get create update delete"),
		rule(rbacv1.GroupName, "roles", "list"),
	}
	if confined {
		return rules
	}
	return append(rules,
		rule("", "namespaces", "get list patch delete"),
		rule("coordination.k8s.io", "leases", "list"),
		rule(rbacv1.GroupName, "clusterroles", "get list delete"),
	)
}
