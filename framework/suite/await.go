package suite

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/conditions"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Check says how things differ from what is wanted, or returns nil.
type Check func(context.Context) error

// All passes when every check does.
func All(checks ...Check) Check {
	return func(ctx context.Context) (err error) {
		for _, check := range checks {
			err = errors.Join(err, check(ctx))
		}
		return err
	}
}

// Meets passes when a named object can be read, into a copy of an empty one, and a pure check finds nothing wrong with it.
func Meets[T client.Object](name contract.Name, empty T, check func(T) error) Check {
	return func(ctx context.Context) error {
		object := empty.DeepCopyObject().(T)
		if err := Objects().Get(ctx, name.Key(), object); err != nil {
			return err
		}
		return check(object)
	}
}

// Within waits for a check to pass, and says how it last failed if it does not. A dump is checked once.
// The objects that the check reads with its context are watched, and it is called again as soon as one changes.
func Within(ctx context.Context, deadline time.Duration, check Check) error {
	if !Live() {
		return check(ctx)
	}
	return wait.For(ctx, deadline, func(ctx context.Context) error {
		err := check(ctx)
		if ginkgorun.IsOutOfReach(err) {
			return wait.Final(err)
		}
		if err == nil {
			ginkgorun.ForgetSuspects()
		}
		return err
	})
}

// Await fails the spec unless a check passes in time, and reports how long it took.
func Await(ctx context.Context, what string, deadline time.Duration, check Check) {
	ginkgo.GinkgoHelper()
	ginkgo.By("waiting until " + what)
	began := time.Now()
	if err := Within(ctx, deadline, check); err != nil {
		Hold(fmt.Errorf("expected that %s, but %w", what, err))
	}
	if Live() {
		Took("until "+what, began)
	}
}

// Throughout returns the first failure of a check during a window of time.
func Throughout(ctx context.Context, window time.Duration, check Check) error {
	end := time.Now().Add(window)
	return wait.For(ctx, window+wait.APIServer, func(ctx context.Context) error {
		if err := check(ctx); err != nil || time.Now().After(end) {
			return wait.Final(err)
		}
		// A state that lasts must be seen whether or not its source announces it.
		wait.Poll(ctx)
		wait.AgainAt(ctx, end)
		return errors.New("the window has not passed")
	})
}

// CheckAgainAt is for a check that fails only because it is too soon. The wait that called it calls it again at that moment.
func CheckAgainAt(ctx context.Context, moment time.Time) { wait.AgainAt(ctx, moment) }

// Conditions passes when objects have the given conditions, for their current generation.
func Conditions(wanted ...contract.Condition) Check {
	return func(ctx context.Context) (failures error) {
		now, unread := conditions.Moment{}, map[string]bool{}
		for _, condition := range wanted {
			object, err := now.ObjectOf(ctx, Objects(), condition)
			if err == nil && isManifest(object) {
				err = &kube.NotCollectedError{Kind: condition.Kind, Reason: kube.Describe(object) + " is a manifest, and has no status to judge"}
			} else if apierrors.IsNotFound(err) && slices.ContainsFunc(wanted, func(other contract.Condition) bool {
				object, err := now.ObjectOf(ctx, Objects(), other)
				return err == nil && isManifest(object)
			}) {
				// Manifests lack all that the operator will make.
				err = &kube.NotCollectedError{Kind: condition.Kind, Name: string(condition.Name)}
			}
			if err != nil {
				if object := condition.Kind + " " + string(condition.Name); !unread[object] {
					failures, unread[object] = errors.Join(failures, err), true
				}
				continue
			}
			for _, got := range kube.Conditions(object) {
				if got.Type == condition.Type {
					recordCondition(result.Condition{
						Object:  kube.Describe(object),
						Type:    got.Type,
						Status:  string(got.Status),
						Reason:  got.Reason,
						Message: safe.Value(got.Message),
					})
				}
			}
			failures = errors.Join(failures, About(condition.Kind, condition.Name, conditions.Has(object, condition)))
		}
		return failures
	}
}

// Condition is one that an object is to have. An empty reason is not compared.
func Condition(of *unstructured.Unstructured, conditionType, status, reason string) contract.Condition {
	name := contract.Name(path.Join(of.GetNamespace(), of.GetName()))
	return contract.Condition{APIVersion: of.GetAPIVersion(), Kind: of.GetKind(), Name: name, Type: conditionType, Status: status, Reason: reason}
}

// ConditionOf returns an object's condition of one type. It is zero if there is none.
func ConditionOf(object *unstructured.Unstructured, conditionType string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(kube.Conditions(object), conditionType), metav1.Condition{})
}

func isManifest(object *unstructured.Unstructured) bool {
	return !Live() && len(kube.Conditions(object)) == 0 && !kube.IsStored(object)
}

// recordCondition keeps each state that a condition passed through, once.
func recordCondition(seen result.Condition) {
	evidence := &ginkgorun.Current().Evidence
	if !slices.ContainsFunc(evidence.Conditions, func(earlier result.Condition) bool {
		earlier.Message = seen.Message
		return earlier == seen
	}) {
		evidence.Conditions = append(evidence.Conditions, seen)
	}
}

// RolledOut passes when a Deployment runs exactly its current replicas, all available.
func RolledOut(name contract.Name) Check {
	return func(ctx context.Context) error {
		return kube.WorkloadReady(ctx, Objects(), kube.Object("apps/v1", "Deployment", name.Key()))
	}
}
