package draft_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/learn/draft"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand/operandtest"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// learnQueues drafts the contract of two instances, each with a client. The seed chooses their names and namespaces.
func learnQueues(t *testing.T, seed uint64, labels string, replicates bool) (*contract.Contract, string) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(seed, 0))
	objects, err := dump.Input{Path: "testdata/shop.yaml"}.Read()
	g.Expect(err).NotTo(HaveOccurred())
	survey, err := draft.Subject{
		Reader: objects, Of: &contract.Contract{Name: "shop"}, Answers: func(context.Context, *corev1.Pod, contract.Port) bool { return false },
	}.Survey(t.Context(), []workload.Ref{operandtest.Operator})
	g.Expect(err).NotTo(HaveOccurred())

	var text string
	for _, namespace := range []string{"bank", fmt.Sprint("e2e-", random.Uint32())} {
		name := fmt.Sprint("sample-", random.Uint32())
		text += operandtest.Instance(namespace, name, fmt.Sprintf(labels, name), "")
	}
	found := operandtest.Findings(t, text)
	g.Expect(survey.AddOperands(t.Context(), found)).To(Succeed())
	manager := podOf(random, "shop", "manager", map[string]string{"app": "manager", "pod-template-hash": "5d8"})
	var seen []flows.Connection
	for _, pod := range found.Pods() {
		member, client := flows.End{Endpoint: netpol.PodEndpoint(pod, nil), Pod: pod}, podOf(random, pod.Namespace, "till", map[string]string{"app": "till"})
		seen = append(seen, flows.Connection{From: manager, To: member, Port: contract.TCP(15672)})
		seen = append(seen, flows.Connection{From: client, To: member, Port: contract.TCP(5671)})
		for _, other := range found.Pods() {
			if other != pod && (replicates || other.Namespace == pod.Namespace) {
				seen = append(seen, flows.Connection{From: flows.End{Endpoint: netpol.PodEndpoint(other, nil), Pod: other}, To: member, Port: contract.TCP(4369)})
			}
		}
	}
	random.Shuffle(len(seen), func(i, j int) { seen[i], seen[j] = seen[j], seen[i] })
	survey.AddSeen(seen)
	learned, err := contract.Parse("learned", []byte(survey.YAML()))
	g.Expect(err).NotTo(HaveOccurred(), survey.YAML())
	return learned, survey.YAML()
}

func pathsOf(learned *contract.Contract, party string) (paths []string) {
	for name, path := range learned.Allow {
		if path.From[0] == party || path.To[0] == party {
			paths = append(paths, fmt.Sprint(name, path.Ports))
		}
	}
	return slices.Sorted(slices.Values(paths))
}

func TestOperandsAreLearntForEveryInstance(t *testing.T) {
	g := NewWithT(t)
	learned, text := learnQueues(t, 0, "app: broker, queue: %s", false)
	g.Expect(learned.Parties["broker"]).To(And(HaveField("Restricted", true), HaveField("Namespace", "")))
	g.Expect(metav1.FormatLabelSelector(learned.Parties["broker"].Pods)).To(Equal("app=broker,queue"))
	g.Expect(learned.Parties["till"]).To(And(HaveField("Restricted", false), HaveField("Namespace", "")))
	g.Expect(pathsOf(learned, "broker")).To(Equal([]string{
		"broker-to-broker[4369/TCP]", "broker-to-dns[]", "manager-to-broker[15672/TCP]", "till-to-broker[5671/TCP]",
	}))
	for _, said := range []string{"in each namespace in which", "may call 4369/TCP too", "Nobody called 5672/TCP"} {
		g.Expect(text).To(MatchRegexp(strings.ReplaceAll(said, " ", `[\s#]+`)))
	}
	for seed := range uint64(5) {
		_, again := learnQueues(t, seed+1, "app: broker, queue: %s", false)
		g.Expect(again).To(Equal(text))
	}
}

func TestOperandsOfTwoNamespacesThatTalkGetAClass(t *testing.T) {
	learned, _ := learnQueues(t, 0, "app: broker, queue: %s", true)
	NewWithT(t).Expect(pathsOf(learned, "broker")).To(ContainElements(
		"broker-to-broker-in-any-namespace[4369/TCP]", "broker-in-any-namespace-to-broker[4369/TCP]"))
}

func TestOperandsWithNoLabelOfTheirOwnAreNotGuessedAt(t *testing.T) {
	g := NewWithT(t)
	learned, text := learnQueues(t, 0, "app: %s", false)
	g.Expect(learned.RestrictedParties()).To(ConsistOf("manager"))
	g.Expect(text).To(And(ContainSubstring("NOT RESTRICTED: pods of each Queue"), ContainSubstring("manager-to-queue-pods"), Not(ContainSubstring("sample"))))
}
