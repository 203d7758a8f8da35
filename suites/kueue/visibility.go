package kueue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func visibilitySpecs() {
	It("K-NET-10 lists a workload that is held for lack of quota, through the aggregator",
		Label("traffic", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			noteBridge(ctx)
			_, err := askVisibility(ctx, expectedVersion)
			suite.Hold(err)
			name := newHeldWorkload(ctx)
			workload := suite.Object("kueue.x-k8s.io/v1beta2", "Workload", contract.Name(name+"/"+name))
			held := suite.Condition(workload, "QuotaReserved", "False", "Pending")
			suite.Await(ctx, "Kueue's leader holds the workload", suite.LeaderElected, suite.Conditions(held))
			suite.Await(ctx, "the visibility API lists it", suite.CachesFilled, listedAsPending(name))
		})
}

func askVisibility(ctx context.Context, version string, path ...string) ([]byte, error) {
	ctx, cancel := suite.WithTimeout(ctx, suite.WebhookCall)
	defer cancel()
	address := strings.Join(append([]string{"/apis", visibilityGroup, version}, path...), "/")
	body, err := suite.Clientset().CoreV1().RESTClient().Get().AbsPath(address).DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("GET %s through the aggregator failed: %w %.300s", address, err, body)
	}
	return body, nil
}

func visibilityAnswers(ctx context.Context) error {
	_, err := askVisibility(ctx, requiredVersion)
	return err
}

func listedAsPending(name string) suite.Check {
	return func(ctx context.Context) error {
		body, err := askVisibility(ctx, expectedVersion, "clusterqueues", name, "pendingworkloads")
		if err != nil {
			return err
		}
		var pending metav1.PartialObjectMetadataList
		if err := json.Unmarshal(body, &pending); err != nil {
			return err
		}
		if !slices.ContainsFunc(pending.Items, func(workload metav1.PartialObjectMetadata) bool { return workload.Name == name }) {
			return fmt.Errorf("the pending workloads of the ClusterQueue %s are %s", name, body)
		}
		return nil
	}
}
