package policies

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/prove/operand/operandtest"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// setOf writes the policies of the operator till, and of some more parties and paths.
func setOf(t *testing.T, parties, allow string) (*contract.Contract, derive.Set) {
	g := NewWithT(t)
	of, err := contract.Parse("test", fmt.Appendf(nil, `{version: 3, name: shop, allow: {%s}, parties: {outside: {outside: true},
  till: {deployment: shop/till, selector: {matchLabels: {app: till}}, restricted: true}, %s}}`, allow, parties))
	g.Expect(err).NotTo(HaveOccurred())
	set, err := derive.Policies(derive.World(t.Context(), of, operandtest.Cluster(t, "")), netpol.AsDocumented)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(set.Gaps).To(BeEmpty())
	return of, set
}

func podEnd(app string) flows.End {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: app, Labels: map[string]string{"app": app}}}
	return flows.End{Endpoint: netpol.PodEndpoint(pod, nil), Pod: pod}
}

var (
	till, stranger = podEnd("till"), podEnd("stranger")
	nobody         = flows.End{Endpoint: netpol.Endpoint{IP: netip.MustParseAddr("10.244.1.9")}}
)

// afterDropOf returns the spec that a judgement gives when one call was dropped.
func afterDropOf(t *testing.T, from, to flows.End, judge func(droppedCalls, *result.Spec, error) error, err error) result.Spec {
	of, set := setOf(t, "", "")
	dropped := sortDrops(of, set, operand.Findings{}, []flows.Connection{{From: from, To: to, Port: contract.TCP(80), Dropped: true}})
	spec := result.Spec{Outcome: result.Passed}
	conclude(&spec, judge(dropped, &spec, err))
	return spec
}

func TestOnlyAWholeRecordOfStrangersDropsPasses(t *testing.T) {
	for name, each := range map[string]struct {
		from, to flows.End
		missing  error
		outcome  result.Outcome
		gaps     int
	}{
		"a stranger":        {stranger, till, nil, result.Passed, 0},
		"its own call":      {till, stranger, nil, result.Failed, 0},
		"an unknown target": {till, nobody, nil, result.Unproved, 1},
		"an unknown caller": {nobody, till, nil, result.Unproved, 1},
		"a hole":            {stranger, till, errors.New("lost"), result.Unproved, 1},
		"both":              {till, stranger, errors.New("lost"), result.Failed, 1},
	} {
		spec, g := afterDropOf(t, each.from, each.to, droppedCalls.judgeRecord, each.missing), NewWithT(t)
		g.Expect(spec.Outcome).To(Equal(each.outcome), name)
		g.Expect(spec.Evidence.Gaps).To(HaveLen(each.gaps), name)
	}
}

func TestAFailedStartIsThePoliciesFaultOnlyWithADropAndAnAPIServerThatAnswers(t *testing.T) {
	notReady := errors.New("0 of 1 replicas are available")
	for name, each := range map[string]struct {
		from, to flows.End
		err      error
		outcome  result.Outcome
	}{
		"its call was dropped": {till, stranger, notReady, result.Failed},
		"an object is absent":  {till, stranger, apierrors.NewNotFound(corev1.Resource("pods"), "till"), result.Failed},
		"none of its calls":    {stranger, till, notReady, result.Unproved},
		"no answer":            {till, stranger, &url.Error{Op: "Get", Err: io.EOF}, result.Unproved},
		"an error of etcd's":   {till, stranger, apierrors.NewInternalError(io.EOF), result.Unproved},
	} {
		spec := afterDropOf(t, each.from, each.to, droppedCalls.judgeStart, fmt.Errorf("after 4m0s: %w", each.err))
		NewWithT(t).Expect(spec.Outcome).To(Equal(each.outcome), name)
	}
}
