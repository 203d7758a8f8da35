package traffic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega/types"

	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
	"github.com/wireproof/wireproof/framework/suite"
)

const cellsInMessage = 6

// Cells are the verdicts of a probe.
type Cells struct{ cells []result.Cell }

func (c Cells) where(keep func(result.Cell) bool) []result.Cell {
	return slices.DeleteFunc(slices.Clone(c.cells), func(cell result.Cell) bool { return !keep(cell) })
}

func (c Cells) surprises() []result.Cell { return c.where(result.Cell.Surprising) }

func (c Cells) doubts() []result.Cell {
	return c.where(func(cell result.Cell) bool { return cell.Verdict == result.Inconclusive })
}

// Surprises describes the cells that go against their expectation. With none, it ends the spec as inconclusive
// if any cell is, and skips it if no cell could be judged.
func (c Cells) Surprises() []string {
	ginkgo.GinkgoHelper()
	if surprises := c.surprises(); len(surprises) > 0 {
		return describe(surprises)
	}
	if doubts := c.doubts(); len(doubts) > 0 {
		ginkgorun.Current().Inconclusive(strings.Join(describe(doubts), "\n"))
	}
	if len(c.cells) == 0 {
		suite.NotApplicable("the contract has no such traffic")
	}
	if len(c.where(func(cell result.Cell) bool { return cell.Verdict != "" })) == 0 {
		suite.NotApplicable(c.cells[0].Reason)
	}
	return nil
}

// SkipUnlessAnyOpen skips a spec that could judge only denials, which say nothing of the path that it is about.
func (c Cells) SkipUnlessAnyOpen() {
	ginkgo.GinkgoHelper()
	if len(c.where(func(cell result.Cell) bool { return cell.Expected == result.Open })) == 0 {
		suite.NotApplicable(c.cells[0].Reason)
	}
}

func describe(cells []result.Cell) []string {
	var lines []string
	for _, cell := range cells[:min(len(cells), cellsInMessage)] {
		target, expected := cell.To.Name, result.Denied
		if cell.Service != "" {
			target = "Service " + cell.Service
		}
		if cell.Expected == result.Open {
			expected = result.Allowed
		}
		how := fmt.Sprintf("in %.0f ms", cell.Millis)
		switch {
		case cell.Proof == result.Computed:
			how = "(computed, not observed)"
		case cell.Drop != nil:
			how += fmt.Sprintf(", by an %s drop on %s", cell.Drop.Direction, cell.Drop.Node)
		}
		lines = append(lines, fmt.Sprintf("%s -> %s %s\n  expected %s, got %s %s\n  %s", cell.From.Name, target, cell.Port, expected, cell.Verdict, how, cell.Reason))
	}
	if more := len(cells) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, in the report", more))
	}
	return lines
}

// BeAsExpected matches Cells whose every verdict is firm, and is the one that was expected.
func BeAsExpected() types.GomegaMatcher { return asExpected{} }

type asExpected struct{}

func (asExpected) Match(actual any) (bool, error) {
	cells, ok := actual.(Cells)
	if !ok {
		return false, fmt.Errorf("BeAsExpected needs traffic.Cells, not %T", actual)
	}
	return len(cells.Surprises()) == 0, nil
}

func (asExpected) FailureMessage(actual any) string {
	return strings.Join(actual.(Cells).Surprises(), "\n")
}

func (asExpected) NegatedFailureMessage(any) string { return "every cell was as expected" }
