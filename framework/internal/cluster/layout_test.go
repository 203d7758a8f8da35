package cluster

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/platform"
)

func TestTheLayoutSuitsTheSuites(t *testing.T) {
	environment := &subject.Suite{Contract: &contract.Contract{Name: "environment"}}
	plain := &subject.Suite{File: "shop.yaml", Contract: &contract.Contract{Name: "shop"}}
	forOpenShift := &subject.Suite{File: "mall.yaml", Contract: &contract.Contract{
		Name: "mall", Parties: map[string]contract.Party{"resolver": {DaemonSet: "openshift-dns/dns-default"}},
	}}
	byDefault := func(id platform.ID) chosenLayout { return chosenLayout{Layout: addons.LayoutOf(id)} }
	byFlag := func(id platform.ID) chosenLayout { return chosenLayout{Layout: addons.LayoutOf(id), Asked: true} }
	for name, one := range map[string]struct {
		asked platform.ID
		kept  chosenLayout
		suite *subject.Suite
		want  string
	}{
		"nothing asks for one":                    {suite: environment, want: "kubernetes"},
		"the environment runs on any":             {kept: byDefault(platform.OpenShift), suite: environment, want: "openshift"},
		"a plain contract sees no OpenShift":      {kept: byDefault(platform.OpenShift), suite: plain, want: "kubernetes"},
		"a kept cluster that was asked for":       {kept: byFlag(platform.GKE), suite: plain, want: "gke"},
		"a contract that names its namespaces":    {kept: byFlag(platform.GKE), suite: forOpenShift, want: "openshift"},
		"the flag comes before the kept cluster":  {asked: platform.K3s, kept: byFlag(platform.GKE), suite: plain, want: "k3s"},
		"OpenShift's suites can use k3s's plugin": {asked: platform.K3s, suite: forOpenShift, want: "openshift with kube-router"},
	} {
		t.Run(name, func(t *testing.T) {
			chosen, err := chooseLayout(one.asked, one.kept, []*subject.Suite{environment, one.suite})
			NewWithT(t).Expect(chosen.String(), err).To(Equal(one.want))
		})
	}
	g := NewWithT(t)
	g.Expect(chooseLayout(platform.GKE, chosenLayout{}, []*subject.Suite{forOpenShift})).Error().To(MatchError(ContainSubstring("mall suite needs OpenShift's")))
	g.Expect(chooseLayout(platform.EKS, chosenLayout{}, []*subject.Suite{plain})).Error().To(MatchError(ContainSubstring("cannot start a cluster like eks")))
}

// This is what `make faults` prepares.
func TestTheBuiltInSuitesDoNotChooseThePlatformOfALaterContract(t *testing.T) {
	g := NewWithT(t)
	var builtIn []*subject.Suite
	for _, name := range []string{"environment", "kueue", "maas"} {
		suite, err := subject.BuiltIn(name)
		g.Expect(err).NotTo(HaveOccurred())
		builtIn = append(builtIn, suite)
	}
	later := []*subject.Suite{builtIn[0], {File: "shop.yaml", Contract: &contract.Contract{Name: "shop"}}}
	for _, before := range []chosenLayout{{}, {Layout: addons.LayoutOf(platform.OpenShift)}, {Layout: addons.LayoutOf(platform.GKE), Asked: true}} {
		left, err := Options{}.layoutFor(origin{Layout: before}, builtIn)
		g.Expect(left, err).To(Equal(chosenLayout{Layout: addons.LayoutOf(platform.OpenShift)}))
		g.Expect(Options{}.layoutFor(origin{Layout: left}, later)).To(Equal(chosenLayout{Layout: addons.LayoutOf(platform.Kubernetes)}))
	}
}

func TestAPlatformThatOurClusterCannotBeIsRefusedBeforehand(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Options{Platform: platform.EKS}.CheckPlatform()).To(MatchError(ContainSubstring("cannot start")))
	g.Expect(Options{Platform: platform.GKE, Settings: Settings{IPFamily: "dual"}}.CheckPlatform()).To(MatchError(ContainSubstring("only IPv4")))
	g.Expect(Options{Platform: platform.EKS, Kubeconfig: "theirs"}.CheckPlatform()).To(Succeed())
}
