package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
)

// nothingToJudge is the error of a check whose subject has none of what it is about.
type nothingToJudge string

func (n nothingToJudge) Error() string { return string(n) }

// Prove fails the spec unless a check of the installed objects passes, in the time that may lag behind a subject's readiness.
// It skips the spec if the subject has none of what the check is about.
func Prove(ctx context.Context, check suite.Check) {
	ginkgo.GinkgoHelper()
	err := settle(ctx, check)
	if nothing, is := errors.AsType[nothingToJudge](err); is {
		suite.NotApplicable(nothing.Error())
	}
	suite.Hold(err)
}

// settle waits for a check of a subject that has just become ready.
func settle(ctx context.Context, check suite.Check) error {
	var nothing error
	// The check gets the spec's context: a call that the deadline cut short would not say what is wrong.
	err := suite.Within(ctx, wait.CachesFilled, func(context.Context) error {
		err := check(ctx)
		if _, is := errors.AsType[nothingToJudge](err); is {
			nothing = err
			return nil
		}
		return err
	})
	return cmp.Or(nothing, err)
}

// tally gathers what a check finds, each thing once.
type tally struct{ failures, unproved []error }

func (t *tally) fail(err error)         { t.failures = withNew(t.failures, err) }
func (t *tally) inconclusive(err error) { t.unproved = withNew(t.unproved, err) }

func withNew(all []error, err error) []error {
	if err == nil || slices.ContainsFunc(all, func(earlier error) bool { return earlier.Error() == err.Error() }) {
		return all
	}
	return append(all, err)
}

func (t *tally) err() error {
	return errors.Join(errors.Join(t.failures...), suite.Inconclusive(errors.Join(t.unproved...)))
}

// errOrNothing is err for a check that may have found nothing to judge.
func (t *tally) errOrNothing(judged bool, nothing string) error {
	if err := t.err(); err != nil || judged {
		return err
	}
	return nothingToJudge(nothing)
}

// note is suite.Notef for a check, which may run many times.
func note(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(ginkgorun.Current().Evidence.Notes, line) {
		suite.Notef("%s", line)
	}
}

func findFootprint(ctx context.Context) (*footprint.Footprint, error) {
	found, err := footprint.Find(ctx, suite.Cluster(), suite.Contract(), manifests())
	if err == nil && len(found.Workloads) == 0 {
		return nil, nothingToJudge("neither the contract nor the manifests name a workload of the subject's; install.operator would")
	}
	return found, suite.Inconclusive(err)
}

// shippedAreThere keeps an object that is gone from being taken for one that the subject never had.
func (t *tally) shippedAreThere(ctx context.Context, kinds ...string) {
	for _, object := range manifests() {
		if !slices.Contains(kinds, object.GetKind()) {
			continue
		}
		err := suite.Cluster().Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy())
		t.inconclusive(kube.IgnoreAbsent(err))
		if err != nil && kube.IgnoreAbsent(err) == nil {
			t.fail(fmt.Errorf("%s came with the manifests, and is gone", kube.Describe(object)))
		}
	}
}

// ask returns an error only if the agent did not answer. A wait's deadline must not make it look dead.
func ask(ctx context.Context, member *party.Member, request agentapi.Request) (agentapi.Reply, error) {
	request.Timeout = wait.Scaled(wait.Exchange)
	return ginkgorun.Current().Network().Ask(context.WithoutCancel(ctx), member, request)
}
