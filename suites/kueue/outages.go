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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func outageSpecs() {
	healthy := suite.Conditions(suite.Contract().Conditions...)

	It("K-CON-3 reports too few replicas, then none, and recovers",
		Label("conditions", "expected"), suite.Changes(theManagers, theConditions, suite.APIs, suite.Nodes),
		suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			short := suite.Conditions(kueueIs("Available", "False", "NotEnoughReplicas"),
				kueueIs("Progressing", "True", "Reconciling"), kueueIs("Degraded", "True", ""))
			aggregated := apiServiceAvailable("True", "Passed")
			nodes := suite.List(ctx, &corev1.NodeList{}).Items
			nodes = slices.DeleteFunc(nodes, func(node corev1.Node) bool { return node.Spec.Unschedulable })
			health(ctx).WillDisrupt(ctx, cordon(nodes, false), healthy, aggregated)
			pods := suite.Pods(ctx, manager)
			suite.Must(cordon(nodes, true)(ctx))

			checks.DeletePods(ctx, pods[0])
			suite.Await(ctx, "the Kueue is short of a replica", suite.OperatorReacts, short)
			checks.DeletePods(ctx, pods[1:]...)
			suite.Await(ctx, "the APIService reports that it has no endpoints",
				suite.OperatorReacts, apiServiceAvailable("False", "MissingEndpoints"))
			if err := suite.Throughout(ctx, staysUnchanged, short); err != nil {
				suite.Hold(fmt.Errorf("with no replica ready, %w", err))
			}

			suite.Must(cordon(nodes, false)(ctx))
			suite.Await(ctx, "all recover", suite.WorkloadRolled, checks.InTurn(healthy, aggregated))
		})

	It("K-CON-4 reports that cert-manager is missing, and recovers when it appears",
		Label("conditions", "expected"), suite.Changes(suite.TheSubject, suite.APIs), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			definitions := certManagerDefinitions(ctx)
			reinstall := borrowCertManager(ctx, definitions)
			health(ctx).WillDisrupt(ctx, reinstall, healthy)
			for _, definition := range definitions {
				suite.Must(suite.Cluster().Delete(ctx, definition))
			}
			suite.Must(suite.Within(ctx, suite.ObjectsRemoved, checks.Gone(definitions...)))
			suite.Await(ctx, "the Kueue reports its missing dependency", certManagerAbsenceReported,
				suite.Conditions(kueueIs("Available", "False", "MissingDependency"), kueueIs("Degraded", "True", "MissingDependency")))

			suite.Must(reinstall(ctx))
			suite.Await(ctx, "the Kueue recovers", suite.WorkloadRolled, checks.InTurn(certificatesReady(), healthy))
		})

	It("K-CON-5 reports the Old TLS profile, and keeps the manager running",
		Label("conditions", "expected"), suite.Changes(theConditions), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			keepsRunning := sameManagers(ctx)
			health(ctx).WillDisrupt(ctx, checks.Borrow(ctx, checks.ClusterTLSObject()))
			checks.SetClusterTLS(ctx, contract.TLSSettings{Profile: contract.OldProfile})
			reported := suite.Conditions(kueueIs("Degraded", "True", "UnsupportedTLSProfile"))
			suite.Await(ctx, "the Kueue refuses the profile, with the manager left running", suite.OperatorReacts, suite.All(reported, keepsRunning))
			suite.Hold(suite.Throughout(ctx, staysUnchanged, suite.All(reported, keepsRunning)))
		})
}

func cordon(nodes []corev1.Node, unschedulable bool) suite.Check {
	return func(ctx context.Context) (err error) {
		for _, node := range nodes {
			err = errors.Join(err, checks.Merge(ctx, &node, unschedulable, "spec", "unschedulable"))
		}
		return err
	}
}

// sameManagers passes while the managers are the pods that they are now, and none has restarted.
func sameManagers(ctx context.Context) suite.Check {
	deployment, err := readManager(ctx)
	suite.Hold(err)
	restarts := func(ctx context.Context) (map[string]int32, error) {
		var pods corev1.PodList
		err := suite.Objects().List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
		counts := map[string]int32{}
		for _, pod := range pods.Items {
			if pod.DeletionTimestamp == nil {
				counts[pod.Name] = 0
				for _, status := range pod.Status.ContainerStatuses {
					counts[pod.Name] += status.RestartCount
				}
			}
		}
		return counts, err
	}
	before, err := restarts(ctx)
	suite.Must(err)
	return func(ctx context.Context) error {
		now, err := restarts(ctx)
		if err == nil && !maps.Equal(now, before) {
			return fmt.Errorf("the manager did not keep running: its pods and their restarts were %v, and are %v", before, now)
		}
		return err
	}
}

func certManagerDefinitions(ctx context.Context) (definitions []*unstructured.Unstructured) {
	const apiVersion, kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
	all := suite.List(ctx, &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind + "List"}})
	for _, definition := range all.Items {
		if strings.HasSuffix(definition.Name, ".cert-manager.io") {
			definitions = append(definitions, suite.Object(apiVersion, kind, contract.Name(definition.Name)))
		}
	}
	return definitions
}

// borrowCertManager returns what installs it again, and does nothing once that has succeeded.
func borrowCertManager(ctx context.Context, definitions []*unstructured.Unstructured) suite.Check {
	var recreate []suite.Check
	var established []contract.Condition
	for _, definition := range definitions {
		recreate = append(recreate, checks.Borrow(ctx, definition))
		established = append(established, suite.Condition(definition, "Established", "True", ""))
	}
	done := false
	return func(ctx context.Context) error {
		if done {
			return nil
		}
		if err := suite.All(recreate...)(ctx); err != nil {
			return err
		}
		if err := suite.Within(ctx, suite.CachesFilled, suite.Conditions(established...)); err != nil {
			return err
		}
		// Its informers would back off for up to a minute before they found their kinds again.
		err := suite.Cluster().DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace("cert-manager"))
		done = err == nil
		return err
	}
}
