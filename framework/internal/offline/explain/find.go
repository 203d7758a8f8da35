package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/offline/workload"
)

// find resolves NS/NAME or NS/KIND/NAME.
func find(ctx context.Context, reader client.Reader, reference string) (workload.Workload, error) {
	parts := strings.Split(reference, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return workload.Workload{}, fmt.Errorf("%q is not NAMESPACE/NAME or NAMESPACE/KIND/NAME", reference)
	}
	namespace, name := parts[0], parts[len(parts)-1]
	all, err := workload.List(ctx, reader, namespace)
	if err != nil {
		return workload.Workload{}, fmt.Errorf("cannot find %q: %w", reference, err)
	}
	matches := slices.DeleteFunc(slices.Clone(all), func(w workload.Workload) bool {
		return w.Name != name || len(parts) == 3 && !strings.EqualFold(w.Kind, parts[1])
	})
	switch len(matches) {
	case 0:
		return workload.Workload{}, fmt.Errorf("no pod or workload is named %q; its namespace has %s", reference, references(all))
	case 1:
		return matches[0], nil
	default:
		return workload.Workload{}, fmt.Errorf("%q is ambiguous: write one of %s", reference, references(matches))
	}
}

func references(workloads []workload.Workload) string {
	const most = 12
	if len(workloads) == 0 {
		return "none"
	}
	var names []string
	for _, w := range workloads[:min(most, len(workloads))] {
		names = append(names, w.Namespace+"/"+strings.ToLower(w.Kind)+"/"+w.Name)
	}
	if len(workloads) > most {
		names = append(names, fmt.Sprintf("and %d more", len(workloads)-most))
	}
	return strings.Join(names, ", ")
}
