package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/tools/faults/extra"
)

const (
	extraSeed     = 1
	extraPolicies = 200
	// A few, to try in CI.
	fewExtraPolicies = 12
)

// tryExtras adds generated policies to the reference operator's, one at a time.
func (r *campaign) tryExtras(ctx context.Context, count int) error {
	var subject extra.Subject
	of := r.suites[kueueSuite].Contract
	for _, name := range slices.Sorted(maps.Keys(of.Policies)) {
		subject.Specified = append(subject.Specified, of.Policies[name])
	}
	for _, name := range of.RestrictedParties() {
		pods, err := party.RunningPods(ctx, r.cluster.Kube, of.Parties[name])
		if err != nil {
			return err
		}
		subject.Pods = append(subject.Pods, pods...)
	}
	if err := r.cluster.Kube.Get(ctx, client.ObjectKey{Name: subject.Pods[0].Namespace}, &subject.Namespace); err != nil {
		return err
	}
	for _, policy := range extra.Generate(extraSeed, count, subject.Specified) {
		if err := r.tryExtra(ctx, subject, policy); err != nil {
			return fmt.Errorf("%s: %w", policy.Name, err)
		}
	}
	return r.cilium.catchUp(ctx)
}

func (r *campaign) tryExtra(ctx context.Context, subject extra.Subject, policy extra.Policy) error {
	opens := subject.Opens(policy)
	trial := Trial{Title: fmt.Sprintf("%s %s opens nothing", policy.Kind, policy.Name)}
	if len(opens) > 0 {
		trial.Title = fmt.Sprintf("%s %s opens %s", policy.Kind, policy.Name, strings.Join(opens, " and "))
	}
	defer r.record(ctx, &trial, time.Now(), func() { r.report.Extras = append(r.report.Extras, trial) })
	object, err := policy.Object(subject.Namespace.Name)
	if err != nil {
		return err
	}
	shown, _ := yaml.Marshal(object.Object["spec"])
	if err = r.cluster.Kube.Create(ctx, object); err == nil {
		err = r.cilium.catchUp(ctx)
	}
	if trial.spoil("writing it", err); err == nil {
		specs, err := r.specs(ctx, kueueSuite, focusOn("K-NET-7"))
		if err == nil && len(specs) != 1 {
			err = errors.New(describe(specs))
		}
		if trial.spoil("running the spec", err); err == nil {
			trial.concludeExtra(specs[0], len(opens) > 0, subject.Check(policy, specs[0].Evidence.Openings))
		}
	}
	if trial.failed() {
		trial.Message += "\n" + string(shown)
	}
	return client.IgnoreNotFound(r.cluster.Kube.Delete(context.WithoutCancel(ctx), object))
}

// concludeExtra takes what is wrong with the rules that the spec named, if anything is.
func (t *Trial) concludeExtra(spec result.Spec, opens bool, misnamed error) {
	switch {
	case misnamed != nil || opens != (spec.Outcome == result.Missed) || (!opens && spec.Outcome != result.Passed):
		t.Outcome, t.Message = Misjudged, errors.Join(misnamed, errors.New(describe([]result.Spec{spec}))).Error()
	case opens:
		t.conclude(spec, nil)
		t.Witnessed = slices.ContainsFunc(spec.Evidence.Openings, isWitnessed)
	default:
		t.Outcome = Harmless
	}
}

func isWitnessed(opening result.Opening) bool {
	return opening.Standing == result.Excess && opening.Witness != nil
}
