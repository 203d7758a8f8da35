package scan

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

func TestMetricsThatFailAreNotTakenForAbsent(t *testing.T) {
	pages := []scanned.Page{{Kind: scanned.Health, Status: 404}, {Kind: scanned.Metrics, Path: "/metrics", Status: 500}}
	NewWithT(t).Expect(failingPage(pages)).To(Equal("to GET /metrics, it answered 500"))
	pages[0].Status = 500
	NewWithT(t).Expect(failingPage(pages)).To(BeEmpty())
}
