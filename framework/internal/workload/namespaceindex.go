package workload

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// NamespacesSelected returns those that a selector matches. One whose object is not there has no label but its name.
func (x *Index) NamespacesSelected(selector *metav1.LabelSelector) []string {
	roster, _ := x.roster.Get("", func() (netpol.Roster, error) {
		all := make([]netpol.Endpoint, len(x.Namespaces))
		for i, name := range x.Namespaces {
			labels, _ := x.Labels(name)
			all[i] = netpol.Endpoint{Namespace: name, NamespaceLabels: labels}
		}
		return netpol.NewRoster(all), nil
	})
	selected, _ := x.selected.Get(selector.String(), func() (names []string, _ error) {
		for _, near := range roster(netpol.Pods(selector, nil)) {
			if netpol.SelectsNamespace(selector, near.Namespace, near.NamespaceLabels) {
				names = append(names, near.Namespace)
			}
		}
		return names, nil
	})
	return selected
}

// NamespacesWithPods returns all where a selector matches a pod or workload, and perhaps some others.
// It reads every namespace, and the error is that of the first which it could not.
func (x *Index) NamespacesWithPods(ctx context.Context, selector *metav1.LabelSelector) ([]string, error) {
	byLabel, err := x.byPodLabel.Get("", func() (map[label][]string, error) {
		byLabel := map[label][]string{}
		var unread error
		for _, name := range x.Namespaces {
			all, err := x.Workloads(ctx, name)
			unread = cmp.Or(unread, err)
			for each := range all.byLabel {
				byLabel[each] = append(byLabel[each], name)
			}
		}
		return byLabel, unread
	})
	return withRarestLabel(selector, x.Namespaces, func(l label) []string { return byLabel[l] }), err
}
