package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/result/scanned"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
)

func TestEveryReportHasOneTableOfPorts(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	web := result.Object{Kind: "Deployment", Namespace: "shop", Name: "web"}
	table := []result.Port{
		{Suite: "kueue", Workload: web, Pods: []string{"web-a"}, Differs: true, Number: 8080, Port: scanned.Port{Speaks: scanned.Unknown, Unclear: "<b>|"}},
		{Suite: "kueue", Workload: web, Pods: []string{"web-a", "web-b"}, Number: 9443, Name: "webhook", Port: scanned.Port{
			Speaks:   scanned.TLS,
			Versions: []scanned.Version{{Version: tlsname.TLS12, Suites: []tlsname.Suite{0xC02F}}, {Version: tlsname.TLS13, Suites: []tlsname.Suite{0x1301}}},
			Groups:   []tlsname.Group{tlsname.X25519MLKEM768},
			Chains:   [][]scanned.Certificate{{{Key: "RSA", KeyBits: 2048, Fingerprint: "f00d"}}},
		}},
	}
	run := runOf(spec("G-TLS-1", result.Advisory, result.Passed), spec("G-TLS-2", result.Advisory, result.Passed))
	run.Specs[0].Evidence.Ports, run.Specs[1].Evidence.Ports = table, table
	run.Specs[0].Evidence.Certificates = []result.Certificate{{Source: "shop/web-a 9443/TCP", Fingerprint: "f00d"}}
	run.GatherPorts()
	var terminal strings.Builder
	g.Expect(report.Publish(&terminal, run, dir)).To(Equal(result.StatusPassed))
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return string(content)
	}
	for _, text := range []string{terminal.String(), read("summary.md"), read("index.html")} {
		for _, once := range []string{"shop/web, only web-a", "shop/web, 2 pods", "9443 (webhook)", "TLS 1.2, 1.3", "2 suites, X25519MLKEM768, RSA 2048"} {
			g.Expect(strings.Count(text, once)).To(Equal(1), once)
		}
	}
	g.Expect(strings.Count(read("index.html"), "f00d")).To(Equal(1))
	g.Expect(read("index.html") + read("summary.md")).NotTo(ContainSubstring("<b>|"))
	g.Expect(strings.Count(read("report.json"), `"ports"`)).To(Equal(1))
	g.Expect(stored(t, dir).Ports).To(Equal(table))
}
