package kube_test

import (
	"context"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

const two = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n---\napiVersion: v1\nkind: Namespace\nmetadata: {name: b}\n"

func TestManifestsAsUsersSaveThem(t *testing.T) {
	clean, _ := kube.Decode([]byte(two))
	NewWithT(t).Expect(clean).To(HaveLen(2))
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(two, "\n", "\r\n"),
		"BOM":             "\ufeff" + two,
		"empty documents": "---\n# nothing\n---\n" + two + "---\n",
		"a JSON list": "\ufeff" + `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"a"}},` +
			`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"b"}}]}`,
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(kube.Decode([]byte(text))).To(Equal(clean)) })
	}
}

func TestAStaleConditionIsRefused(t *testing.T) {
	g := NewWithT(t)
	check := func(condition string) error {
		objects, err := kube.Decode([]byte("{apiVersion: v1, kind: Shop, metadata: {name: a, generation: 2}, status: {conditions: [{type: Ready, " + condition + "}]}}"))
		g.Expect(err).NotTo(HaveOccurred())
		return kube.HasCondition(objects[0], contract.Condition{Type: "Ready", Status: "True", Reason: "Open"})
	}
	g.Expect(check(`status: "True", reason: Open`)).To(Succeed())
	g.Expect(check(`status: "True", reason: Open, observedGeneration: 2`)).To(Succeed())
	g.Expect(check(`status: "True", reason: Open, observedGeneration: 1`)).To(MatchError(ContainSubstring("for generation 1")))
	g.Expect(check(`status: "True", reason: Shut`)).To(MatchError(ContainSubstring("True/Shut")))
}

// changing gives a new version at each read.
type changing struct {
	client.Reader
	reads int
}

func (c *changing) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	c.reads++
	object.SetResourceVersion(strconv.Itoa(c.reads))
	return nil
}

func TestTheConditionsOfAnObjectAreOfOneMoment(t *testing.T) {
	g := NewWithT(t)
	now, reader := kube.Moment{}, &changing{}
	var versions []string
	for _, condition := range []contract.Condition{
		{APIVersion: "v1", Kind: "Shop", Name: "a", Type: "Available"},
		{APIVersion: "v1", Kind: "Shop", Name: "b", Type: "Available"},
		{APIVersion: "v1", Kind: "Stall", Name: "a", Type: "Available"},
		{APIVersion: "v1", Kind: "Shop", Name: "a", Type: "Degraded"},
	} {
		object, err := now.ObjectOf(t.Context(), reader, condition)
		g.Expect(err).NotTo(HaveOccurred())
		versions = append(versions, object.GetResourceVersion())
	}
	g.Expect(versions).To(Equal([]string{"1", "2", "3", "1"}))
}
