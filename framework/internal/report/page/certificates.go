package page

import (
	"slices"
	"time"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

type certificateRow struct {
	result.Certificate
	Tone   overview.Tone
	Expiry string
}

// certificateRows lists, once per source, each certificate that the table of ports lacks. Expiry counts from the end of the run,
// so that the page says the same whenever it is rendered.
func certificateRows(run result.Run) []certificateRow {
	end := run.Started.Add(time.Duration(run.Seconds * float64(time.Second)))
	var rows []certificateRow
	inPorts := map[string]bool{}
	for _, port := range run.Ports {
		for _, leaf := range (overview.Port{Port: port}).Leaves() {
			inPorts[leaf.Fingerprint] = true
		}
	}
	for _, spec := range run.Specs {
		for _, certificate := range spec.Evidence.Certificates {
			if inPorts[certificate.Fingerprint] || slices.ContainsFunc(rows, func(row certificateRow) bool {
				return row.Source == certificate.Source && row.Fingerprint == certificate.Fingerprint
			}) {
				continue
			}
			row := certificateRow{Certificate: certificate}
			switch days := int(certificate.NotAfter.Sub(end).Hours() / 24); {
			case certificate.NotAfter.Before(end):
				row.Tone, row.Expiry = overview.Bad, "expired"
			case certificate.NotBefore.After(end):
				row.Tone, row.Expiry = overview.Bad, "not yet valid"
			case days == 0:
				row.Tone, row.Expiry = overview.Mild, "under a day left"
			default:
				row.Tone, row.Expiry = overview.Good, prose.Counted(days, "day")+" left"
			}
			rows = append(rows, row)
		}
	}
	return rows
}
