package audit

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestAContractInAnAmbientMeshLeavesAGap(t *testing.T) {
	const objects = `{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s, labels: {istio.io/dataplane-mode: ambient}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: %[1]s, labels: {%[2]s}}}
`
	const text = `version: 3
name: shop
parties:
  web: {deployment: shop/web, restricted: true}
allow:
  lookups: {from: [web], to: [dns]}
`
	g := NewWithT(t)
	of, err := contract.Parse("c.yaml", []byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	gaps := func(namespace, labels string) []result.Gap {
		input, err := dump.Read("-", strings.NewReader(fmt.Sprintf(objects, namespace, labels)))
		g.Expect(err).NotTo(HaveOccurred())
		a := &audit{Selection: &judge.Selection{}, units: []dump.Unit{{Dump: input}}, jobs: []job{{Job: &ginkgorun.Job{Contract: of}}}, run: &result.Run{}}
		g.Expect(a.describeInput(t.Context())).To(Succeed())
		return a.run.Gaps
	}
	g.Expect(gaps("shop", "")).To(ConsistOf(HaveField("Message", ContainSubstring("namespace shop has pods in Istio's ambient mesh"))))
	g.Expect(gaps("shop", "istio.io/dataplane-mode: none")).To(BeEmpty())
	g.Expect(gaps("other", "")).To(BeEmpty())
}
