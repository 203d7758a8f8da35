package kueue

import (
	"context"
	"errors"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// A denial outranks every allowance, so this works whether or not K-ADV-1 is fixed.
const barrier = `
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: wireproof-barrier, namespace: openshift-kueue-operator}
spec:
  endpointSelector:
    matchLabels: {control-plane: controller-manager}
  enableDefaultDeny: {ingress: false, egress: false}
  ingressDeny:
    - fromEntities: [all]
      toPorts:
        - ports: [{port: "8082", protocol: TCP}, {port: "9443", protocol: TCP}]
`

// An operator can restore its way to the API server just before the deletion reaches the wire, so one restoration may be luck.
const racesToWin = 20

// experimentSpecs declares the advisories that show only when something is broken on purpose.
func experimentSpecs() {
	It("K-ADV-1 admits a host-networked API server without the bridge",
		Label("traffic", "advisory"), suite.Changes(thePolicies, suite.APIs), suite.Needs(suite.AnOwnCluster), func(ctx SpecContext) {
			bridge, calls := findBridge(ctx), checks.InTurn(webhookAnswers(), visibilityAnswers)
			bridged := bridge != nil
			if bridged {
				health(ctx).WillDisrupt(ctx, checks.Borrow(ctx, bridge), calls)
				suite.Must(suite.Cluster().Delete(ctx, bridge))
			}
			var denied []contract.Port
			for _, port := range []contract.Port{webhookPort, visibilityPort} {
				if cells := traffic.From("control-plane").To(manager).On(port); (bridged && becomesDenied(ctx, cells)) || (!bridged && isDenied(ctx, cells)) {
					denied = append(denied, port)
				}
			}
			if len(denied) == 0 {
				suite.Must(calls(ctx))
			}
			pluginStops := "Cilium drops"
			if bridged && bridge.GetKind() == "NetworkPolicy" {
				pluginStops = "kube-router rejects"
			}
			suite.Advise("admit the nodes: on Cilium, where no ipBlock matches one, with the entities kube-apiserver and remote-node; "+
				"on kube-router, with an ipBlock; on OVN-Kubernetes, "+
				"with the namespace labelled policy-group.network.openshift.io/host-network; or open these two ports to every source",
				apiServerShutOut(pluginStops, denied)...)
		})

	It("K-ADV-2 stops saying Available while its webhook and APIService are unreachable",
		Label("conditions", "advisory"), suite.Changes(thePolicies, theConditions, suite.APIs),
		suite.Needs(suite.AnOwnCluster, suite.Cilium), func(ctx SpecContext) {
			policy, available := suite.Decode(barrier)[0], suite.Conditions(kueueIs("Available", "True", ""))
			health(ctx).WillDisrupt(ctx, func(ctx context.Context) error {
				lifted := client.IgnoreNotFound(suite.Cluster().Delete(ctx, policy))
				checks.ResetStalledConnections(ctx, manager)
				return errors.Join(lifted, recheckAPIServices(ctx, nil))
			}, available, webhookAnswers(), visibilityAnswers)
			suite.Must(suite.Cluster().Create(ctx, policy))
			if !becomesDenied(ctx, traffic.From("control-plane").To(manager).On(webhookPort, visibilityPort)) {
				suite.Must(errors.New("the API server still reaches the managers through a policy that denies it"))
			}
			began := time.Now()
			suite.Must(recheckAPIServices(ctx, "now"))
			suite.Must(suite.Within(ctx, suite.OperatorReacts, apiServiceAvailable("False", "")))
			// The window ends early when the Kueue owns up.
			if err := suite.Throughout(ctx, operatorNotices, available); err != nil && available(ctx) == nil {
				suite.Must(fmt.Errorf("the Kueue was not watched to the end: %w", err))
			}
			suite.AdviseKeyed("watch the APIServices' Available condition, and reflect it in the Kueue's",
				suite.Keyed(singleton, availableWhileUnreachable(suite.Get(ctx, singleton, theKueue()), time.Since(began).Round(time.Second))...)...)
		})

	It("K-ADV-4 restores its own way to the API server",
		Label("lifecycle", "advisory"), suite.Changes(thePolicies), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			cluster, policy := suite.Cluster(), thePolicy(apiPolicyName)
			if _, asked := suite.Contract().Policies[apiPolicyName]; !asked {
				suite.NotApplicable("the contract has no NetworkPolicy " + apiPolicyName)
			}
			toAPIServer := traffic.From(operator).To("control-plane").On(apiServerPort)
			health(ctx).WillDisrupt(ctx, checks.InTurn(checks.Borrow(ctx, policy), func(ctx context.Context) error {
				return traffic.Await(ctx, "until the operator reaches the API server again", suite.PolicyOnTheWire, toAPIServer).Err()
			}))
			checks.HeldBefore(traffic.Probe(ctx, toAPIServer).Err())
			restorations := 0
			for ; restorations < racesToWin; restorations++ {
				suite.Must(cluster.Delete(ctx, policy))
				if suite.Throughout(ctx, operatorNotices, checks.Gone(policy)) == nil {
					break
				}
			}
			suite.Notef("the policy was restored %d times in a row", restorations)
			restored := restorations == racesToWin
			suite.Advise("ship the operator's own egress policy with the operator, "+
				"so that whatever installs it restores it; or keep the operator out of the policies that it manages",
				operatorCutOff(!restored && becomesDenied(ctx, toAPIServer), restored)...)
		})
}

// becomesDenied reports whether every selected cell is dropped, once a change of policy has had time to reach the wire.
func becomesDenied(ctx context.Context, selection traffic.Selection) bool {
	return traffic.Await(ctx, "until the traffic is denied", suite.PolicyOnTheWire, selection.OpenOnly()).Err() == nil
}

func isDenied(ctx context.Context, selection traffic.Selection) bool {
	return traffic.Probe(ctx, selection.OpenOnly()).Err() == nil
}

// recheckAPIServices sets or removes an annotation. The aggregator then checks at once, and not within half a minute.
func recheckAPIServices(ctx context.Context, value any) (err error) {
	for _, version := range []string{requiredVersion, expectedVersion} {
		err = errors.Join(err, client.IgnoreNotFound(checks.Merge(ctx, theAPIService(version), value, "metadata", "annotations", "wireproof.dev/recheck")))
	}
	return err
}
