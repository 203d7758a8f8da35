package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/tools/faults/extra"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

const (
	isolationID   = "K-NET-7"
	extraSeed     = 1
	extraPolicies = 200
	// The first few each meet the whole of K-NET-7. Its sweep takes seconds and can only add failures, so the rest each meet its
	// arithmetic and witnesses, and the harmless ones then meet the whole spec together.
	fewExtraPolicies = 12
	harmlessTogether = 16
)

// tryExtras adds generated policies to the reference operator's, one at a time.
func (r *campaign) tryExtras(ctx context.Context, count int) error {
	var subject extra.Subject
	of := r.suites[kueueSuite].Contract
	for _, name := range slices.Sorted(maps.Keys(of.Policies)) {
		subject.Specified = append(subject.Specified, of.Policies[name])
	}
	for _, name := range of.RestrictedParties() {
		pods, _, err := workload.Of(of.Parties[name]).Replicas(ctx, r.cluster.Kube)
		if err != nil {
			return err
		}
		subject.Pods = append(subject.Pods, pods...)
	}
	if err := r.cluster.Kube.Get(ctx, client.ObjectKey{Name: subject.Pods[0].Namespace}, &subject.Namespace); err != nil {
		return err
	}
	job := &ginkgorun.Job{Access: r.cluster.Access, Contract: of}
	defer job.Close()
	if err := job.Connect(); err != nil {
		return err
	}
	alone := func(ctx context.Context) (result.Spec, error) { return arithmeticOf(ctx, job.Prover()) }
	var harmless []extra.Policy
	for i, policy := range extra.Generate(extraSeed, count, subject.Specified) {
		judge := r.wholeSpec
		if i >= fewExtraPolicies {
			judge = alone
		}
		trial, err := r.tryExtra(ctx, subject, judge, policy)
		if err != nil {
			return fmt.Errorf("%s: %w", policy.Name, err)
		}
		if trial.Outcome == Harmless && i >= fewExtraPolicies {
			harmless = append(harmless, policy)
		} else {
			r.recordExtra(ctx, trial)
		}
	}
	// Its canaries would be swept as ports that the pods listen on.
	job.Close()
	for together := range slices.Chunk(harmless, harmlessTogether) {
		trial, err := r.tryExtra(ctx, subject, r.wholeSpec, together...)
		if err != nil {
			return err
		}
		for _, policy := range together {
			trial.Title = titleOf(policy, nil)
			r.recordExtra(ctx, trial)
		}
	}
	return catchUp(ctx, r.cluster.Kube, r.cilium)
}

func (r *campaign) recordExtra(ctx context.Context, trial Trial) {
	began := time.Now().Add(-time.Duration(trial.Seconds * float64(time.Second)))
	r.record(ctx, &trial, began, &r.report.Extras)
}

func (r *campaign) wholeSpec(ctx context.Context) (result.Spec, error) {
	specs, err := r.specs(ctx, kueueSuite, focusOn(isolationID))
	if err != nil || len(specs) != 1 {
		return result.Spec{}, errors.Join(err, errors.New(describe(specs)))
	}
	return specs[0], nil
}

// arithmeticOf is K-NET-7 less its sweep.
func arithmeticOf(ctx context.Context, prover prove.Prover) (result.Spec, error) {
	judged, err := prover.Openings(ctx)
	spec := result.Spec{ID: isolationID, Name: isolationID + " less its sweep", Outcome: result.Passed, Evidence: result.Evidence{Openings: judged.Openings}}
	if failures := judged.Failures(); len(failures) > 0 {
		spec.Outcome, spec.Message = result.Failed, result.Describe(failures)
	} else if unproved := judged.Unproved(); len(unproved) > 0 {
		spec.Outcome, spec.Message = result.Unproved, result.Describe(unproved)
	}
	return spec, err
}

func titleOf(policy extra.Policy, opens []string) string {
	return fmt.Sprintf("%s %s opens %s", policy.Kind, policy.Name, cmp.Or(strings.Join(opens, " and "), "nothing"))
}

// tryExtra judges one policy, or several harmless ones together.
func (r *campaign) tryExtra(
	ctx context.Context, subject extra.Subject, judge func(context.Context) (result.Spec, error), policies ...extra.Policy,
) (Trial, error) {
	began, opens := time.Now(), subject.Opens(policies[0])
	trial := Trial{Title: titleOf(policies[0], opens)}
	var written kube.Objects
	var err error
	for _, policy := range policies {
		object, renderErr := policy.Object(subject.Namespace.Name)
		if renderErr != nil {
			return trial, renderErr
		}
		written, err = append(written, object), errors.Join(err, r.cluster.Kube.Create(ctx, object))
	}
	if err == nil {
		err = catchUp(ctx, r.cluster.Kube, r.cilium)
	}
	trial.spoil("writing it", err)
	if err == nil {
		spec, err := judge(ctx)
		trial.spoil("judging it", err)
		if err == nil {
			trial.concludeExtra(spec, len(opens) > 0, subject.Check(policies[0], spec.Evidence.Openings))
		}
	}
	shown, _ := yaml.Marshal(written[0].Object["spec"])
	if trial.failed() && len(written) == 1 {
		trial.Message += "\n" + string(shown)
	}
	trial.Seconds = time.Since(began).Seconds() / float64(len(policies))
	return trial, errors.Join(ctx.Err(), r.cluster.Kube.Uninstall(context.WithoutCancel(ctx), written...))
}

// concludeExtra takes what is wrong with the rules that the spec named, if anything is.
func (t *Trial) concludeExtra(spec result.Spec, opens bool, misnamed error) {
	switch {
	case misnamed != nil || opens != (spec.Outcome == result.Failed) || (!opens && spec.Outcome != result.Passed):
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
