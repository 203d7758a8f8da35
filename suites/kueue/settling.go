package kueue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

func readManager(ctx context.Context) (*appsv1.Deployment, error) {
	deployment := &appsv1.Deployment{}
	return deployment, suite.Objects().Get(ctx, managerDeployment().Key(), deployment)
}

// lastProgress is when a rollout last moved or ended.
func lastProgress(deployment *appsv1.Deployment) time.Time {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing {
			return condition.LastUpdateTime.Time
		}
	}
	return deployment.CreationTimestamp.Time
}

// letTheManagerSettle gives a new installation time to finish its rollouts, before the first spec.
// It judges nothing: each spec says for itself what is wrong with a manager that never settles.
func letTheManagerSettle() {
	waited := false
	BeforeEach(func(ctx SpecContext) {
		if waited || !suite.Live() {
			return
		}
		waited = true
		_ = suite.Within(ctx, suite.Settled, func(ctx context.Context) error {
			// This comes first, or a slow rollout that ended between the two readings would pass for one that ended long ago.
			rolledOut := suite.RolledOut(managerDeployment())(ctx)
			deployment, err := readManager(ctx)
			if quiet := time.Since(lastProgress(deployment)); err != nil || quiet > stuckRollout {
				return nil
			} else if quiet < noFurtherRollout {
				suite.CheckAgainAt(ctx, lastProgress(deployment).Add(noFurtherRollout))
				return errors.New("the manager has just rolled")
			}
			return rolledOut
		})
	})
}

// standing is what must not change while nothing is asked of the operator.
type standing struct {
	generation int64
	revision   string
	conditions []string
}

func standingOf(deployment *appsv1.Deployment, kueue *unstructured.Unstructured) standing {
	now := standing{generation: deployment.Generation, revision: deployment.Annotations[revisionAnnotation]}
	conditions, _, _ := unstructured.NestedSlice(kueue.Object, "status", "conditions")
	for _, condition := range conditions {
		// The time shows a flap that fell between two readings.
		fields, _ := condition.(map[string]any)
		now.conditions = append(now.conditions,
			fmt.Sprintf("%v %v/%v since %v", fields["type"], fields["status"], fields["reason"], fields["lastTransitionTime"]))
	}
	slices.Sort(now.conditions)
	return now
}

func readStanding(ctx context.Context) (standing, error) {
	kueue := theKueue()
	deployment, err := readManager(ctx)
	if err == nil {
		err = suite.Objects().Get(ctx, contract.Name(singleton).Key(), kueue)
	}
	return standingOf(deployment, kueue), err
}

func (s standing) changeTo(later standing) error {
	switch {
	case later.revision != s.revision:
		return fmt.Errorf("the manager rolled from revision %s to %s, though nothing had changed", s.revision, later.revision)
	case later.generation != s.generation:
		return fmt.Errorf("the manager's Deployment went from generation %d to %d, though nothing had changed, and so may roll", s.generation, later.generation)
	case !slices.Equal(later.conditions, s.conditions):
		return fmt.Errorf("the conditions of Kueue/cluster flapped, from %q to %q", s.conditions, later.conditions)
	default:
		return nil
	}
}

func (s standing) holds(ctx context.Context) error {
	later, err := readStanding(ctx)
	if err != nil {
		return err
	}
	return s.changeTo(later)
}

// stillness knows since when some checks have kept passing, with no change of the manager or the conditions.
type stillness struct {
	since time.Time
	first standing
}

// notes passes when the check does.
func (s *stillness) notes(check suite.Check) suite.Check {
	return func(ctx context.Context) error {
		now, err := readStanding(ctx)
		if err == nil {
			err = check(ctx)
		}
		switch {
		case err != nil:
			*s = stillness{}
		case s.since.IsZero() || s.first.changeTo(now) != nil:
			*s = stillness{since: time.Now(), first: now}
		}
		return err
	}
}

// lasts passes when the check does, and all has been still for a while.
func (s *stillness) lasts(check suite.Check) suite.Check {
	return func(ctx context.Context) error {
		if err := s.notes(check)(ctx); err != nil || time.Since(s.since) >= staysHealthy {
			return err
		}
		suite.CheckAgainAt(ctx, s.since.Add(staysHealthy))
		return errors.New("the manager or the conditions keep changing")
	}
}
