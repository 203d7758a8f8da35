package footprint_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

func TestASubjectsPodsAreFoundWhereverTheyRun(t *testing.T) {
	g := NewWithT(t)
	objects, err := dump.Read("-", strings.NewReader(`
{apiVersion: v1, kind: Pod, metadata: {name: unlisted, namespace: shop}}
---
{apiVersion: v1, kind: Pod, metadata: {name: ended, namespace: shop}, status: {phase: Succeeded}}
---
{apiVersion: v1, kind: Pod, metadata: {name: ours, namespace: shop, labels: {wireproof.dev/party: twin}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: team, ownerReferences: [{apiVersion: shop.example/v1, kind: Till, name: a}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: operand, namespace: team, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: named, namespace: team}}
---
{apiVersion: v1, kind: Pod, metadata: {name: neighbour, namespace: team}}`))
	g.Expect(err).NotTo(HaveOccurred())
	shipped, err := kube.Decode([]byte(
		"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: tills}, spec: {group: shop.example, names: {kind: Till}}}"))
	g.Expect(err).NotTo(HaveOccurred())
	directory := party.Directory{Reader: objects, Contract: &contract.Contract{Install: contract.Install{Operator: "shop/web"}}, Shipped: shipped}
	g.Expect(footprint.AllPods(t.Context(), directory, "team/named")).To(ConsistOf(
		HaveField("Name", "unlisted"), HaveField("Name", "operand"), HaveField("Name", "named")))
}
