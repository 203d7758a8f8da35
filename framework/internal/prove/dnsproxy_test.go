package prove_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestAnAnswerOfCiliumsDNSProxyIsNotTheTargets(t *testing.T) {
	const proxied = `---
{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: lookups, namespace: clients}, spec: {endpointSelector: {},
  egress: [{toEntities: [all], toPorts: [{ports: [{port: "53", protocol: ANY}], rules: {dns: [{matchPattern: "*"}]}}]}]}}
`
	closed, open := policy("shop/deny", ofWeb+both), policy("shop/open", ofWeb+"ingress: [{}]")
	for name, c := range map[string]struct {
		port     contract.Port
		policies []string
		want     result.Verdict
	}{
		"the target is closed":     {contract.TCP(53), []string{closed, proxied}, result.Denied},
		"the target is open":       {contract.TCP(53), []string{open, proxied}, result.Allowed},
		"there is no proxy":        {contract.TCP(53), []string{closed}, result.Allowed},
		"over UDP it had to reply": {contract.UDP(53), []string{closed, proxied}, result.Allowed},
	} {
		t.Run(name, func(t *testing.T) {
			prover, _ := onTheWire(t, result.Allowed, result.Answer, c.policies...)
			judged, err := prover.Probe(t.Context(), plan.Selection{From: []string{"client"}, To: []string{"web"}, Ports: []contract.Port{c.port}})
			isComputed := func(cell result.Cell) bool { return cell.Limit == result.DNSProxy && cell.Proof == result.Computed }
			NewWithT(t).Expect(judged.Cells, err).To(ConsistOf(And(HaveField("Verdict", c.want), WithTransform(isComputed, Equal(c.want == result.Denied)))))
		})
	}
}
