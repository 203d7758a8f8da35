package report

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

const (
	terminalPorts = 12
	markdownPorts = 200
)

// portLines gives each port a line or, for a small screen, all of them one.
func portLines(o overview.Overview) (full, brief []line) {
	if len(o.Run.Ports) == 0 {
		return nil, nil
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	counts := map[scanned.Speech]int{}
	for _, row := range o.Ports() {
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%s\n", prose.OneLine(row.Owner()), prose.OneLine(row.Label()), prose.OneLine(row.Gist()))
		counts[row.Speaks]++
	}
	_ = columns.Flush()
	full = []line{{text: "Ports", tone: overview.Quiet}}
	for _, text := range prose.First(strings.Split(strings.TrimSpace(aligned.String()), "\n"), terminalPorts, "port") {
		full = append(full, line{text: "  " + text})
	}
	tally := fmt.Sprintf("Ports: %d with TLS, %d in plaintext, %d unknown", counts[scanned.TLS], counts[scanned.Plaintext], counts[scanned.Unknown])
	return full, []line{{text: tally}}
}

func writePorts(out *bytes.Buffer, rows []overview.Port) {
	if len(rows) == 0 {
		return
	}
	out.WriteString("\n### Ports\n\n| Workload | Port | Speaks | With | Remarks |\n|---|---|---|---|---|\n")
	for _, row := range rows[:min(len(rows), markdownPorts)] {
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s |\n",
			cell(row.Owner()), cell(row.Label()), cell(row.Speech()), cell(row.Cryptography()), cell(row.Remarks()))
	}
	if more := len(rows) - markdownPorts; more > 0 {
		fmt.Fprintf(out, "\nAnd %d more.\n", more)
	}
}
