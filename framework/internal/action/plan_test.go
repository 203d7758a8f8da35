package action

import (
	"slices"
	"testing"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
)

func TestEachCommandGetsTheFlagsThatItKnows(t *testing.T) {
	verbs := Verbs{Run: &pflag.FlagSet{}, Audit: &pflag.FlagSet{}}
	verbs.Run.String("kubeconfig", "", "")
	verbs.Run.Bool("keep", false, "")
	verbs.Run.String("focus", "", "")
	verbs.Audit.String("focus", "", "")
	for inputs, want := range map[Inputs][]string{
		{Contract: "c"}: {"run --contract=c"},
		{Contract: "c", Platforms: "gke eks", Args: `--keep --focus "a b"`}: {
			"run --contract=c --platform=gke --keep=true '--focus=a b'", "audit --contract=c --platform=eks '--focus=a b'",
		},
		{Contract: "c", Platforms: "eks", Args: "--kubeconfig k"}: {"run --contract=c --platform=eks --kubeconfig=k"},
		{Contract: "c", Chart: "d", Platforms: "gke"}:             {"audit --contract=c --platform=gke -- d"},
	} {
		jobs, err := inputs.plan(verbs)
		var got []string
		for _, each := range jobs {
			got = append(got, shellescape.QuoteCommand(each.args))
		}
		NewWithT(t).Expect(got, err).To(Equal(want))
	}
}

func FuzzQuotedWordsAreSplitAgain(f *testing.F) {
	f.Add("--label-filter", "!disruptive && 'a' || \"$1\"\n")
	f.Add("", `\`)
	f.Fuzz(func(t *testing.T, first, second string) {
		words := []string{first, second}
		if got, err := splitWords(shellescape.QuoteCommand(words)); err != nil || !slices.Equal(got, words) {
			t.Errorf("%q became %q, %v", words, got, err)
		}
	})
}
