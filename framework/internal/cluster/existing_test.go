package cluster

import (
	"context"
	"errors"
	"io"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report/progress"
)

var errReadOnly = errors.New("this cluster takes no writes")

// shop is a cluster with two Deployments and a DaemonSet. It refuses the first thing that set-up would put in it.
func shop(calls interceptor.Funcs) *Existing {
	calls.Create = func(context.Context, client.WithWatch, client.Object, ...client.CreateOption) error {
		return errReadOnly
	}
	calls.Apply = func(context.Context, client.WithWatch, runtime.ApplyConfiguration, ...client.ApplyOption) error {
		return errReadOnly
	}
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "shop", Name: name} }
	existing := OpenExisting(Options{Kubeconfig: "unused"}, progress.New(io.Discard))
	existing.Kube = &kube.Cluster{WithWatch: fake.NewClientBuilder().WithInterceptorFuncs(calls).WithRESTMapper(testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme)).
		WithObjects(&appsv1.Deployment{ObjectMeta: named("till")}, &appsv1.Deployment{ObjectMeta: named("frontend")}, &appsv1.DaemonSet{ObjectMeta: named("scraper")}).Build()}
	return existing
}

func suiteWith(peer contract.Party) *subject.Suite {
	return &subject.Suite{File: "mine.yaml", Contract: &contract.Contract{
		Name: "shop", Parties: map[string]contract.Party{"till": {Deployment: "shop/till", Restricted: true}, "peer": peer},
	}}
}

func TestAMistypedWorkloadIsAMistakeInTheContract(t *testing.T) {
	for _, each := range []struct {
		peer contract.Party
		says string
	}{
		{contract.Party{Deployment: "shop/frontnd"}, `there is no Deployment shop/frontnd; did you mean "shop/frontend"?`},
		{contract.Party{Deployment: "shopp/frontend"}, `did you mean "shop/frontend"?`},
		{contract.Party{DaemonSet: "shop/scrapper"}, `there is no DaemonSet shop/scrapper; did you mean "shop/scraper"?`},
		{contract.Party{Deployment: "bank/vault"}, "optional: true"},
	} {
		g, existing := NewWithT(t), shop(interceptor.Funcs{})
		err := existing.Prepare(t.Context(), []*subject.Suite{suiteWith(each.peer)})
		g.Expect(err).To(BeAssignableToTypeOf(&subject.MistakeError{}))
		g.Expect(err).To(MatchError(And(ContainSubstring("parties.peer"), ContainSubstring(each.says))))
		g.Expect(existing.created).To(BeNil(), "something was put in the cluster")
	}
}

func TestAnOptionalWorkloadMayBeAbsent(t *testing.T) {
	builtIn := suiteWith(contract.Party{Deployment: "bank/vault"})
	builtIn.File = ""
	for _, suite := range []*subject.Suite{suiteWith(contract.Party{Deployment: "bank/vault", Optional: true}), builtIn} {
		NewWithT(t).Expect(shop(interceptor.Funcs{}).Prepare(t.Context(), []*subject.Suite{suite})).To(MatchError(errReadOnly))
	}
}

func TestOnlyAnOperatorThatIsNotFoundIsLacking(t *testing.T) {
	g := NewWithT(t)
	of := func(operator contract.Name) *subject.Suite {
		return &subject.Suite{Contract: &contract.Contract{Install: contract.Install{Operator: operator}}}
	}
	existing := shop(interceptor.Funcs{})
	g.Expect(existing.Lacks(t.Context(), of("shop/till"))).To(BeEmpty())
	g.Expect(existing.Lacks(t.Context(), of(""))).To(BeEmpty())
	g.Expect(existing.Lacks(t.Context(), of("bank/vault"))).To(Equal("Deployment bank/vault"))

	forbidden := errors.New("forbidden")
	refusing := shop(interceptor.Funcs{Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
		return forbidden
	}})
	g.Expect(refusing.Lacks(t.Context(), of("shop/till"))).Error().To(MatchError(forbidden))
}
