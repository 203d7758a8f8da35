package kueue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// removalSpecs judge one deletion. K-LIF-4 comes last, since it ends that.
func removalSpecs(deleted func(context.Context) deletion) {
	labels := append(Label("lifecycle", "expected"), suite.Changes(suite.TheSubject, suite.APIs)...)

	It("K-LIF-5 removes the certificates, their Secrets and the manager's rights with the Kueue", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		made := append(certificateObjects(), managerRights(ctx)...)
		for _, object := range made {
			if !suite.Find(ctx, object.DeepCopy()) {
				Fail(fmt.Sprintf("there is no %s %s to begin with", object.GetKind(), object.GetName()))
			}
		}
		deleted(ctx)
		suite.Await(ctx, "the Kueue, the certificates and the rights are removed", suite.ObjectsRemoved, checks.Gone(append(made, theKueue())...))
	})

	It("K-LIF-4 removes what it made with the Kueue, and installs it again", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		was := deleted(ctx)
		suite.Await(ctx, "the Kueue and what it made are removed", suite.ObjectsRemoved, checks.Gone(append(was.operands, theKueue())...))
		suite.Must(suite.Cluster().Delete(ctx, suite.Object("v1", "Namespace", contract.Name(was.bystander))))
		suite.Await(ctx, "a namespace can still be deleted", suite.NamespaceRemoved, namespaceGone(was.bystander))
		suite.Hold(was.recreate(ctx))
		suite.Await(ctx, "a new Kueue works as the old one did", suite.SubjectHealthy, was.healthy)
	})
}

// deletion is what there was before the Kueue was deleted.
type deletion struct {
	operands []*unstructured.Unstructured
	// bystander is a managed namespace.
	bystander         string
	recreate, healthy suite.Check
}

// deleteKueue has it made again when its specs end, if none of them has.
func deleteKueue(ctx context.Context) (was deletion) {
	was.operands = append(namedOperands(), checks.WebhookConfigurations(ctx, suite.Contract().Certificates[webhookCertificate].Service)...)
	was.bystander = newNamespace(ctx, managedNamespace)
	was.recreate = checks.Borrow(ctx, suite.Get(ctx, singleton, theKueue()))
	was.healthy = health(ctx).WillDisrupt(ctx, was.recreate)
	suite.Must(suite.Cluster().Delete(ctx, theKueue()))
	return was
}

// certificateObjects leaves out the visibility port's Secret, which may stay.
func certificateObjects() []*unstructured.Unstructured {
	objects := []*unstructured.Unstructured{suite.Object("cert-manager.io/v1", "Issuer", namespace+"/selfsigned")}
	for _, name := range allCertificates {
		objects = append(objects, suite.Object("cert-manager.io/v1", "Certificate", contract.Name(namespace+"/"+name)))
	}
	for _, name := range []string{webhookCertificate, metricsCertificate} {
		objects = append(objects, suite.Object("v1", "Secret", suite.Contract().Certificates[name].Secret))
	}
	return objects
}

// managerRights returns the manager's ServiceAccount, the ClusterRoleBindings of that, and the operand's ClusterRoles:
// those that the Kueue owns, and those of the bindings that are named for Kueue. Another, such as system:auth-delegator, is the cluster's.
func managerRights(ctx context.Context) []*unstructured.Unstructured {
	deployment, err := readManager(ctx)
	suite.Hold(err)
	account := deployment.Spec.Template.Spec.ServiceAccountName
	isManager := func(subject rbacv1.Subject) bool {
		return subject.Kind == rbacv1.ServiceAccountKind && subject.Namespace == namespace && subject.Name == account
	}
	owner := suite.Get(ctx, singleton, theKueue()).GetUID()
	isOwned := func(object metav1.ObjectMeta) bool {
		return slices.ContainsFunc(object.OwnerReferences, func(reference metav1.OwnerReference) bool { return reference.UID == owner })
	}

	rights := []*unstructured.Unstructured{suite.Object("v1", "ServiceAccount", contract.Name(namespace+"/"+account))}
	bound := map[string]bool{}
	for _, binding := range suite.List(ctx, &rbacv1.ClusterRoleBindingList{}).Items {
		if isOwned(binding.ObjectMeta) || isNamedForKueue(binding.Name) && slices.ContainsFunc(binding.Subjects, isManager) {
			rights = append(rights, suite.Object(rbacv1.SchemeGroupVersion.String(), "ClusterRoleBinding", contract.Name(binding.Name)))
			bound[binding.RoleRef.Name] = true
		}
	}
	if len(bound) == 0 {
		suite.Must(errors.New("no ClusterRoleBinding is the Kueue's, or is named for Kueue and binds the manager, so the operand's are not known"))
	}
	for _, role := range suite.List(ctx, &rbacv1.ClusterRoleList{}).Items {
		if isOwned(role.ObjectMeta) || isNamedForKueue(role.Name) && bound[role.Name] {
			rights = append(rights, suite.Object(rbacv1.SchemeGroupVersion.String(), "ClusterRole", contract.Name(role.Name)))
		}
	}
	return rights
}

func isNamedForKueue(name string) bool { return strings.Contains(name, "kueue") }

// namedOperands returns what the operator makes under a specified name.
func namedOperands() []*unstructured.Unstructured {
	operands := []*unstructured.Unstructured{
		suite.Object("apps/v1", "Deployment", managerDeployment()),
		suite.Object("v1", "ConfigMap", configMapName),
		theAPIService(requiredVersion),
		theAPIService(expectedVersion),
	}
	for _, service := range suite.Contract().Parties[manager].Services {
		operands = append(operands, suite.Object("v1", "Service", service.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(suite.Contract().Policies)) {
		operands = append(operands, thePolicy(contract.Name(name)))
	}
	return operands
}

func namespaceGone(name string) suite.Check {
	return func(ctx context.Context) error {
		var left corev1.Namespace
		if err := suite.Objects().Get(ctx, contract.Name(name).Key(), &left); err != nil {
			return client.IgnoreNotFound(err)
		}
		var obstacles []string
		for _, condition := range left.Status.Conditions {
			if condition.Status == corev1.ConditionTrue {
				obstacles = append(obstacles, condition.Message)
			}
		}
		return fmt.Errorf("the namespace %s is still there. %s", name, strings.Join(obstacles, ". "))
	}
}
