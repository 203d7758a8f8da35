package operand

import (
	"cmp"

	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

func limitadorMonitor(spec v1alpha1.ConfigSpec, _ platform.Telemetry) (Content, error) {
	return Content{"spec": Content{
		"namespaceSelector": Content{"any": true},
		"selector":          Content{"matchLabels": Content{"app": "limitador"}},
		"endpoints": []any{Content{
			"port":     "http",
			"interval": cmp.Or(spec.LimitadorScrapeInterval, v1alpha1.DefaultScrapeInterval),
		}},
	}}, nil
}
