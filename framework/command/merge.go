package command

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/cli"
	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/report/merge"
)

func (p *program) merge() *cobra.Command {
	var reportDir string
	command := &cobra.Command{
		Use: "merge REPORT...", Short: "Join the reports of a run's shards, each a report.json or its folder", Args: cobra.MinimumNArgs(1),
		Long: "Join the reports of a run's shards, each a report.json or its folder, and write those of the whole run.\n\n" +
			"The exit status is the whole run's. A missing shard makes it inconclusive, and reports of different runs are bad input.",
		RunE: func(_ *cobra.Command, paths []string) error {
			var parts []merge.Part
			for _, path := range paths {
				switch shard, err := report.Read(path); {
				case errors.Is(err, fs.ErrNotExist):
					// A machine that died wrote none.
					cli.PrintError(err)
				case err != nil:
					return err
				default:
					parts = append(parts, merge.Part{File: path, Run: shard})
				}
			}
			if len(parts) == 0 {
				return p.Unless(errors.New("every shard is missing"))
			}
			whole, err := merge.Join(parts)
			if err != nil {
				return err
			}
			return p.End(report.Publish(os.Stdout, whole, report.Directory(reportDir)))
		},
	}
	cli.ReportFlag(command, &reportDir)
	return command
}
