package operand

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
)

// kindsOf returns the kinds of a subject's instances: those whose CRDs came with it or, if none did, those whose status its roles name.
func kindsOf(ctx context.Context, reader client.Reader, subject *footprint.Footprint) (kinds []schema.GroupVersionKind, err error) {
	var all apiextensionsv1.CustomResourceDefinitionList
	if err := reader.List(ctx, &all); err != nil {
		return nil, err
	}
	type definition = apiextensionsv1.CustomResourceDefinition
	isOwn := func(crd definition) bool {
		return subject.Shipped("CustomResourceDefinition", client.ObjectKey{Name: crd.Name})
	}
	if !slices.ContainsFunc(all.Items, isOwn) {
		rules, err := rulesOf(ctx, reader, subject)
		if err != nil {
			return nil, err
		}
		isOwn = func(crd definition) bool { return slices.ContainsFunc(rules, writesStatusOf(crd.Spec)) }
	}
	for _, crd := range all.Items {
		var version string
		for _, one := range crd.Spec.Versions {
			// The stored version needs no conversion webhook, which is away while the operator restarts.
			if one.Served && (one.Storage || version == "") {
				version = one.Name
			}
		}
		if version != "" && isOwn(crd) {
			kinds = append(kinds, schema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind})
		}
	}
	return kinds, nil
}

// writesStatusOf takes no rule for every group, which would make every kind the operator's.
func writesStatusOf(crd apiextensionsv1.CustomResourceDefinitionSpec) func(rbacv1.PolicyRule) bool {
	hasAny := func(listed []string, wanted ...string) bool {
		return slices.ContainsFunc(listed, func(word string) bool { return word == "*" || slices.Contains(wanted, word) })
	}
	return func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.APIGroups, crd.Group) && hasAny(rule.Resources, crd.Names.Plural+"/status") && hasAny(rule.Verbs, "update", "patch")
	}
}

// rulesOf returns those of the roles that are bound to the accounts of a subject's pods.
func rulesOf(ctx context.Context, reader client.Reader, subject *footprint.Footprint) (rules []rbacv1.PolicyRule, err error) {
	var everywhere rbacv1.ClusterRoleBindingList
	var bindings rbacv1.RoleBindingList
	if err := errors.Join(reader.List(ctx, &everywhere), reader.List(ctx, &bindings)); err != nil {
		return nil, err
	}
	for _, binding := range everywhere.Items {
		bindings.Items = append(bindings.Items, rbacv1.RoleBinding{Subjects: binding.Subjects, RoleRef: binding.RoleRef})
	}
	for _, binding := range bindings.Items {
		if !slices.ContainsFunc(subject.Pods, func(pod corev1.Pod) bool { return subject.HasPod(&pod) && binds(binding, &pod) }) {
			continue
		}
		var role rbacv1.Role
		var clusterRole rbacv1.ClusterRole
		if binding.RoleRef.Kind == "Role" {
			err = reader.Get(ctx, client.ObjectKey{Namespace: binding.Namespace, Name: binding.RoleRef.Name}, &role)
		} else {
			err = reader.Get(ctx, client.ObjectKey{Name: binding.RoleRef.Name}, &clusterRole)
		}
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		rules = slices.Concat(rules, role.Rules, clusterRole.Rules)
	}
	return rules, nil
}

func binds(binding rbacv1.RoleBinding, pod *corev1.Pod) bool {
	return slices.ContainsFunc(binding.Subjects, func(to rbacv1.Subject) bool {
		isThere := to.Namespace == pod.Namespace || to.Namespace == "" && binding.Namespace == pod.Namespace
		return to.Kind == rbacv1.ServiceAccountKind && to.Name == pod.Spec.ServiceAccountName && isThere
	})
}
