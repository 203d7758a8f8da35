package operand

import (
	"github.com/wireproof/wireproof/reference/maas/api/v1alpha1"
	"github.com/wireproof/wireproof/reference/maas/internal/platform"
)

// apiRole grants only what the controller holds itself, so writing it needs no right to escalate.
func apiRole(v1alpha1.ConfigSpec, platform.Telemetry) (Content, error) {
	return Content{"rules": []any{Content{
		"apiGroups": []any{v1alpha1.GroupVersion.Group},
		"resources": []any{"aitenants"},
		"verbs":     []any{"list", "watch"},
	}}}, nil
}
