package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// checkPartiesIn refuses a user's contract that names a workload which the dump would hold if it existed.
// What was not collected is no mistake: the specs list it.
func checkPartiesIn(ctx context.Context, objects *dump.Dump, suite *subject.Suite, awaitsOperator bool) error {
	// A workload may be in a file that could not be read, and that is the thing to report.
	if suite.File == "" || len(objects.Unreadable()) > 0 {
		return nil
	}
	parties := suite.Contract.Parties
	for _, name := range slices.Sorted(maps.Keys(parties)) {
		party, kind := parties[name], workload.Of(parties[name]).Kind
		if party.Optional || party.Workload() == "" || party.Job != "" {
			continue
		}
		cause, err := whyAbsent(ctx, objects, kind, party.Workload(), awaitsOperator && party.Restricted)
		if cause != "" {
			key := strings.ToLower(kind[:1]) + kind[1:]
			return &subject.MistakeError{File: suite.File, Place: "parties." + name + "." + key, Cause: cause}
		} else if err != nil {
			return err
		}
	}
	required := slices.DeleteFunc(suite.Contract.RestrictedParties(), func(name string) bool { return parties[name].Optional })
	if mistake, ok := errors.AsType[*subject.MistakeError](suite.CheckParties(ctx, objects, required)); ok {
		return mistake
	}
	return nil
}

// isOtherOperatorsDump reports whether a dump holds workloads, and neither a namespace nor an API of a contract's operator.
// Upstream Kueue, for one, has objects of the same names as the operator that installs it on OpenShift.
func isOtherOperatorsDump(ctx context.Context, objects *dump.Dump, of *contract.Contract) bool {
	if slices.ContainsFunc(subject.Namespaces(of), func(name string) bool { return slices.Contains(objects.Namespaces(), name) }) {
		return false
	}
	for _, resource := range of.Install.Resources {
		if objects.HoldsGroup((&unstructured.Unstructured{Object: resource}).GroupVersionKind().Group) {
			return false
		}
	}
	return objects.List(ctx, &appsv1.DeploymentList{}, client.Limit(1)) == nil || objects.List(ctx, &corev1.PodList{}, client.Limit(1)) == nil
}

func whyAbsent(ctx context.Context, objects *dump.Dump, kind string, name contract.Name, isOperand bool) (string, error) {
	key := name.Key()
	absent := fmt.Sprintf("there is no %s %s", kind, name)
	kinds, err := workloadKinds(ctx, objects, key.Namespace)
	if kube.IsNotCollected(err) {
		// The typing error may be in the namespace's name.
		near := spelling.Nearest(key.Namespace, objects.Namespaces())
		if near == "" || slices.Contains(objects.Namespaces(), key.Namespace) {
			return "", nil
		}
		kinds, err = workloadKinds(ctx, objects, near)
		if slices.Contains(kinds[key.Name], kind) {
			return fmt.Sprintf("%s; did you mean %q?", absent, near+"/"+key.Name), nil
		}
		return "", kube.IgnoreNotCollected(err)
	}
	switch {
	case err != nil || slices.Contains(kinds[key.Name], kind):
		return "", err
	case len(kinds[key.Name]) > 0:
		return fmt.Sprintf("%s: that is a %s", absent, kinds[key.Name][0]), nil
	default:
		hint := spelling.Hint(key.Name, slices.Collect(maps.Keys(kinds)))
		if hint == "" && isOperand {
			return "", nil
		}
		return absent + cmp.Or(hint, "; if it need not be in this input, give the party `optional: true`"), nil
	}
}

// workloadKinds gives the kinds of a namespace's workloads by name, with those that are known only by their pods.
func workloadKinds(ctx context.Context, objects *dump.Dump, namespace string) (map[string][]string, error) {
	all, err := workload.List(ctx, objects, namespace)
	kinds := map[string][]string{}
	for _, w := range all {
		ref := w.Ref()
		if w.Kind == "Pod" {
			ref = cmp.Or(w.Owner, ref)
		}
		kinds[ref.Key.Name] = append(kinds[ref.Key.Name], ref.Kind)
	}
	return kinds, err
}
