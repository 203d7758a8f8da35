package maas

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/checks"
)

const (
	legacyCollector  = "usage-logs-collector"
	defaultCollector = "data-science-usage-logs-collector"
)

func scrapesEvery(interval string) func(*unstructured.Unstructured) error {
	return func(monitor *unstructured.Unstructured) error {
		endpoints, _, _ := unstructured.NestedSlice(monitor.Object, "spec", "endpoints")
		if len(endpoints) == 0 {
			return errors.New("has no endpoint")
		}
		for i, entry := range endpoints {
			if endpoint, _ := entry.(map[string]any); endpoint["interval"] != interval {
				return fmt.Errorf("has the interval %v in endpoint %d, expected %s", endpoint["interval"], i, interval)
			}
		}
		return nil
	}
}

// texts returns every key and string in a JSON value. Envoy has many ways to say one thing, so no path is assumed.
func texts(value any) (found []string) {
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case []any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	case map[string]any:
		for key, item := range value {
			found = append(append(found, key), texts(item)...)
		}
	}
	return found
}

var dnsLabel = regexp.MustCompile(`[a-z0-9-]+`)

// exportsTo compares whole DNS labels, since one collector's name contains the other's.
func exportsTo(collector string) func(*unstructured.Unstructured) error {
	return func(filter *unstructured.Unstructured) error {
		var found []string
		for _, text := range texts(filter.Object["spec"]) {
			for _, label := range dnsLabel.FindAllString(text, -1) {
				if label == legacyCollector || label == defaultCollector {
					found = append(found, label)
				}
			}
		}
		slices.Sort(found)
		if found = slices.Compact(found); !slices.Equal(found, []string{collector}) {
			return fmt.Errorf("exports to %v, expected only %s", found, collector)
		}
		return nil
	}
}

func logsUser(wanted bool) func(*unstructured.Unstructured) error {
	return func(filter *unstructured.Unstructured) error {
		switch logged := slices.Contains(texts(filter.Object["spec"]), "user_id"); {
		case logged && !wanted:
			return errors.New("logs user_id")
		case !logged && wanted:
			return errors.New("does not log user_id")
		default:
			return nil
		}
	}
}

func ownedBy(owner *unstructured.Unstructured, asController bool) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		if err := checks.OwnedBy(object, owner); err != nil {
			return err
		}
		if asController && !metav1.IsControlledBy(object, owner) {
			return fmt.Errorf("names %s/%s as an owner, but not as its controller", owner.GetKind(), owner.GetName())
		}
		return nil
	}
}

// succeeds passes for a new object with the name of a deleted one.
func succeeds(deleted *unstructured.Unstructured) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		if object.GetUID() == deleted.GetUID() {
			return fmt.Errorf("is still there, with the UID %s and the finalizers %v", object.GetUID(), object.GetFinalizers())
		}
		return nil
	}
}
