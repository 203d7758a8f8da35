package subject

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/images"
)

func TestOnlyTheBuiltKueueIsCalledAStandIn(t *testing.T) {
	g := NewWithT(t)
	suite, err := BuiltIn("kueue")
	g.Expect(err).NotTo(HaveOccurred())
	saysSo := ContainElement(And(ContainSubstring("Kueue's manager is a stand-in"), ContainSubstring("leaves out")))

	g.Expect(suite.StandIns(images.Build)).To(saysSo)
	g.Expect(suite.operandName(images.Build)).To(HavePrefix("a stand-in for Kueue"))
	g.Expect(suite.StandIns(images.Pull)).NotTo(saysSo)
	g.Expect(suite.operandName(images.Pull)).To(HavePrefix("Kueue"))
	suite.Choice.OperandImage = "registry.test/kueue:1"
	g.Expect(suite.StandIns(images.Build)).NotTo(saysSo)
}
