package run

import (
	"os"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

// Publish writes the reports and the summary, and returns the exit status.
func Publish(run result.Run, dir string) (int, error) {
	err := report.Write(dir, run)
	report.Summary(os.Stdout, run, dir)
	if err != nil && run.Status() == result.StatusPassed {
		return result.StatusInconclusive, err
	}
	return run.Status(), err
}
