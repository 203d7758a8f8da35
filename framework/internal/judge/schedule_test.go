package judge

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Two built-in suites, and a user's.
var scheduledSuites = []*subject.Suite{
	{Contract: &contract.Contract{Name: "kueue"}}, {Contract: &contract.Contract{Name: "maas"}},
	{Contract: &contract.Contract{Name: "shop"}, File: "shop.yaml"},
}

// startsOf runs specs that take a second each, given as "SUITE ID LABEL...", and returns the second in which each started.
func startsOf(t *testing.T, lines ...string) map[string]int {
	var specs []result.Spec
	for _, line := range lines {
		words := strings.Fields(line)
		specs = append(specs, result.Spec{Suite: words[0], Name: words[1], Labels: words[2:]})
	}
	starts := map[string]int{}
	synctest.Test(t, func(t *testing.T) {
		var mutex sync.Mutex
		began := time.Now()
		NewWithT(t).Expect(runBatches(batchesOf(scheduledSuites, specs), func(next batch) error {
			for _, name := range next.names {
				mutex.Lock()
				if _, twice := starts[name]; twice {
					t.Errorf("%s ran twice", name)
				}
				starts[name] = int(time.Since(began).Seconds())
				mutex.Unlock()
				time.Sleep(time.Second)
			}
			return nil
		})).To(Succeed())
	})
	return starts
}

func TestSpecsStartAsSoonAsNoneThatTheyConflictWithIsInTheirWay(t *testing.T) {
	for name, c := range map[string]struct {
		specs  []string
		starts map[string]int
	}{
		"a change waits for all that reads its subject, and for no other": {
			[]string{"kueue K1 disruptive", "kueue K2", "kueue K3", "maas M1 disruptive"},
			map[string]int{"K2": 0, "K3": 1, "K1": 2, "M1": 0},
		},
		"two parts of one subject change side by side": {
			[]string{"shop A disruptive changes:till still:till", "shop B disruptive changes:door still:door", "shop C disruptive changes:bell still:door"},
			map[string]int{"A": 0, "B": 0, "C": 1},
		},
		"a name is its own suite's": {
			[]string{"kueue K1 disruptive changes:config", "maas M1 disruptive changes:config"},
			map[string]int{"K1": 0, "M1": 0},
		},
		"a change to the cluster waits only for what needs that part, which goes first": {
			[]string{"kueue K1 disruptive changes:apis", "maas M1 disruptive still:subject", "maas M2 disruptive still:subject", "maas M3 disruptive"},
			map[string]int{"M3": 0, "M1": 1, "K1": 1, "M2": 2},
		},
		"alone waits for every other suite": {
			[]string{"kueue K1 disruptive alone", "kueue K2 disruptive", "maas M1 disruptive still:subject", "maas M2 disruptive still:subject"},
			map[string]int{"K2": 0, "M1": 0, "M2": 1, "K1": 2},
		},
		"watching runs beside the plain specs, and before any change": {
			[]string{"shop A", "shop B watching", "shop C watching", "shop D disruptive"},
			map[string]int{"A": 0, "B": 0, "C": 1, "D": 2},
		},
		"a user's spec that declares nothing neither makes nor meets a change beside another": {
			[]string{"shop A disruptive", "shop B", "kueue K1 disruptive", "maas M1"},
			map[string]int{"B": 0, "M1": 0, "K1": 1, "A": 2},
		},
	} {
		NewWithT(t).Expect(startsOf(t, c.specs...)).To(Equal(c.starts), name)
	}
}

// The right answer comes from sets of the smallest parts, which the scheduler does not use.
func TestNoTwoSpecsThatConflictEverRunTogether(t *testing.T) {
	everything := strings.Fields("apis nodes kueue/a kueue/b kueue/rest maas/a maas/b maas/rest shop/a shop/b shop/rest")
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var lines []string
		changes, still := map[string][]string{}, map[string][]string{}
		for i := range 8 {
			suite, id := scheduledSuites[random.IntN(3)].Name(), fmt.Sprint("S", i)
			line := suite + " " + id
			declare := func(prefix string) (smallest []string) {
				for range 1 + random.IntN(2) {
					name := []string{"a", "a", "b", "b", "subject", "apis", "nodes", "cluster"}[random.IntN(8)]
					line += " " + prefix + name
					smallest = append(smallest, slices.DeleteFunc(slices.Clone(everything), func(one string) bool {
						return name != "cluster" && one != name && one != suite+"/"+name && (name != "subject" || !strings.HasPrefix(one, suite))
					})...)
				}
				return smallest
			}
			if still[id] = declare(ginkgorun.NeedsStill); random.IntN(3) > 0 {
				line += " disruptive"
				changes[id] = declare(ginkgorun.Changes)
			}
			lines = append(lines, line)
		}
		starts := startsOf(t, lines...)
		NewWithT(t).Expect(starts).To(HaveLen(len(lines)))
		for changer, changed := range changes {
			for other := range still {
				touched := slices.Concat(changes[other], still[other])
				conflict := other != changer && slices.ContainsFunc(changed, func(one string) bool { return slices.Contains(touched, one) })
				if conflict && (starts[changer] == starts[other] || changes[other] == nil && starts[changer] < starts[other]) {
					t.Fatalf("seed %d: %s spoils %s: %v of %q", seed, changer, other, starts, lines)
				}
			}
		}
	}
}

func TestSpecsThatRunInARowAnywayShareAProcess(t *testing.T) {
	batches := batchesOf(scheduledSuites[:1], []result.Spec{
		declared("kueue", "K-1", "disruptive", "changes:policies"), declared("kueue", "K-2", "disruptive", "changes:managers"),
	})
	NewWithT(t).Expect(batches[len(batches)-1].names).To(Equal([]string{"K-1 holds", "K-2 holds"}))
}

func TestNothingIsChangedAfterAProcessHasDied(t *testing.T) {
	died := errors.New("killed")
	specs := []result.Spec{declared("kueue", "K-1"), declared("kueue", "K-2", "disruptive")}
	NewWithT(t).Expect(runBatches(batchesOf(scheduledSuites, specs), func(next batch) error {
		if len(next.changes) > 0 {
			t.Error("a disruptive spec ran")
		} else if len(next.names) > 0 {
			return died
		}
		return nil
	})).To(MatchError(died))
}
