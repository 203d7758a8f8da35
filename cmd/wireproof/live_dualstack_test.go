//go:build live

package main

import (
	"fmt"
	"testing"
)

const (
	opensOneFamily = `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: one-family, namespace: openshift-kueue-operator}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: kueue}}
  policyTypes: [Egress]
  egress: [{ports: [{port: 8080}], to: [{ipBlock: {cidr: %q}}]}]
`
	closesOneFamily = `
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: one-family, namespace: odh-ai-gateway-infra}
spec:
  endpointSelector: {}
  enableDefaultDeny: {ingress: false, egress: false}
  egressDeny: [{toCIDR: [%q]}]
`
)

func aRuleForOneFamilyFailsOnTheWire(t *testing.T, cluster liveCluster) {
	for family, block := range map[string]string{"IPv4": "0.0.0.0/0", "IPv6": "::/0"} {
		t.Run(family, func(t *testing.T) {
			cluster.apply(t, fmt.Sprintf(opensOneFamily+"---"+closesOneFamily, block, block))
			ended := wireproof(t, "", "run", "--name", cluster.name, "--focus=K-NET-7", "--focus=M-NET-1 lets")
			ended.expectSpec(t, "K-NET-7", "missed", "outside-host 8080/TCP over "+family+" got through")
			ended.expectSpec(t, "M-NET-1", "missed", " over "+family+"\n  expected allowed, got denied")
		})
	}
}
