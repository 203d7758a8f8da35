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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func lifecycleSpecs() {
	It("K-LIF-1 refuses a Kueue with any other name", Label("lifecycle", "admission", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		twin := theKueue()
		twin.Object["spec"] = suite.Get(ctx, singleton, theKueue()).Object["spec"]
		// Validation comes before storage, so this shows that nothing but the name is wrong with the other.
		if _, err := checks.DryRun(ctx, twin); !apierrors.IsAlreadyExists(err) {
			suite.Must(errors.Join(errors.New("a copy of Kueue/cluster was not refused as a duplicate"), err))
		}
		twin.SetName("other")
		if _, err := checks.DryRun(ctx, twin); err == nil {
			Fail(`a Kueue named "other" was accepted`)
		} else if !apierrors.IsInvalid(err) && !apierrors.IsForbidden(err) {
			suite.Must(err)
		}
	})

	It("K-LIF-3 takes up BatchJob, rolls the manager and then suspends a queued Job",
		Label("lifecycle", "expected", "disruptive"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			saved := suite.Get(ctx, singleton, theKueue())
			if slices.Contains(frameworksOf(saved), "BatchJob") {
				checks.SkipIfConfiguredDifferently("Kueue/cluster already lists BatchJob")
			}
			frameworks := append(frameworksOf(saved), "BatchJob")
			expected, err := expectedConfiguration(frameworks, expectedTLS(ctx))
			suite.Must(err)
			name := newNamespace(ctx, managedNamespace)
			health(ctx).WillDisrupt(ctx, checks.Borrow(ctx, saved), webhookAnswers(), jobSuspended(name, false))
			before := suite.Pods(ctx, manager)

			suite.Hold(checks.Merge(ctx, theKueue(), frameworks, "spec", "config", "integrations", "frameworks"))
			suite.Await(ctx, "batch/job is in the configuration", suite.OperatorReacts, configured("integrations", expected["integrations"].(map[string]any)))
			suite.Await(ctx, "the manager has rolled", suite.WorkloadRolled, checks.InTurn(checks.Replaced(before), suite.RolledOut(managerDeployment())))
			suite.Await(ctx, "the webhook suspends a queued Job", suite.OperatorReacts, jobSuspended(name, true))
		})

	It("K-LIF-4 removes what it made with the Kueue, and installs it again",
		Label("lifecycle", "expected", "disruptive", alone), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			cluster, recreate := suite.Cluster(), checks.Borrow(ctx, suite.Get(ctx, singleton, theKueue()))
			healthy := health(ctx).WillDisrupt(ctx, recreate)
			operands := append(namedOperands(), checks.WebhookConfigurations(ctx, suite.Contract().Certificates[webhookCertificate].Service)...)
			bystander := suite.Object("v1", "Namespace", contract.Name(newNamespace(ctx, managedNamespace)))

			suite.Must(cluster.Delete(ctx, theKueue()))
			suite.Await(ctx, "the Kueue and what it made are removed", suite.ObjectsRemoved, checks.Gone(append(operands, theKueue())...))
			for _, name := range allCertificates {
				if secret := suite.Contract().Certificates[name].Secret; suite.Find(ctx, suite.Object("v1", "Secret", secret)) {
					suite.Notef("the Secret %s stays", secret)
				}
			}
			suite.Must(cluster.Delete(ctx, bystander))
			suite.Await(ctx, "a namespace can still be deleted", suite.NamespaceRemoved, namespaceGone(bystander.GetName()))

			suite.Hold(recreate(ctx))
			suite.Await(ctx, "a new Kueue works as the old one did", suite.SubjectHealthy, healthy)
		})
}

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
