package ginkgorun

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// suspects are the errors that a failed assertion may be about, since Ginkgo keeps only its text.
var suspects struct {
	sync.Mutex
	all []error
}

// Suspect notes an error that an assertion may go on to fail on. Any goroutine may call it.
func Suspect(err error) {
	suspects.Lock()
	defer suspects.Unlock()
	suspects.all = append(suspects.all, err)
}

// ForgetSuspects is called once they have been dealt with, and returns them.
func ForgetSuspects() (all []error) {
	suspects.Lock()
	defer suspects.Unlock()
	all, suspects.all = suspects.all, nil
	return all
}

// suspectIfError sees each value that Gomega prints for a failed assertion, and leaves the printing to it.
func suspectIfError(value any) (string, bool) {
	if err, is := value.(error); is && !reflect.ValueOf(err).IsZero() {
		Suspect(err)
	}
	return "", false
}

// askCluster finds what went wrong beside the subject, before a failed spec puts things back.
func (s *Spec) askCluster(ctx context.Context) {
	if s.cluster == nil || !ginkgo.CurrentSpecReport().Failed() {
		return
	}
	ctx, cancel := wait.WithTimeout(ctx, 2*wait.APIServer)
	defer cancel()
	s.requests = s.notTheSubjects(ctx, s.cluster.FailedRequests())
	_, s.apiServerDown = s.cluster.Clientset.CoreV1().RESTClient().Get().AbsPath("/livez").DoRaw(ctx)
}

// placeBlame files each cause of a failed spec as a failure or as a gap.
func (s *Spec) placeBlame(report types.SpecReport) {
	var suspected []error
	if !s.ended {
		s.causes = causesOf(assertion{report.Failure.Message, s.Matched})
		suspected = ForgetSuspects()
	}
	for _, each := range s.causes {
		doubt := s.doubt(each, suspected)
		switch {
		case each.severity < notTheSubjects:
			// A stated limit, beside something worse.
		case each.severity == notTheSubjects:
			s.Evidence.Gaps = result.WithNew(s.Evidence.Gaps, each.Failure)
		// An advisory reports through its findings. Any other failure kept it from looking.
		case doubt != "" || describe(report).Level == result.Advisory:
			s.Evidence.Gaps = result.WithNew(s.Evidence.Gaps, each.After(doubt))
		default:
			s.Evidence.Failures = result.WithNew(s.Evidence.Failures, each.Failure)
		}
	}
}

// doubt says why a failure may not be the subject's, if there is a reason.
func (s *Spec) doubt(failure cause, suspected []error) string {
	notTheSubjectsError := func(err error) bool {
		return severityOf(err) < theSubjects || slices.ContainsFunc(s.requests, func(request kube.FailedRequest) bool { return request.Gave(err) })
	}
	switch {
	case s.apiServerDown != nil:
		return fmt.Sprintf("the API server does not answer: %v: ", s.apiServerDown)
	case s.Name() == result.EnvironmentSuite:
		return "the cluster is not fit to judge on: "
	case failure.OfTraffic():
		return ""
	case notTheSubjectsError(failure.err) || slices.ContainsFunc(suspected, notTheSubjectsError):
		return "an error that is not the subject's ended it: "
	}
	// An error that the spec dropped, or turned into text, may be behind any failure. Checks go on past --namespaces by design.
	for _, request := range s.requests {
		reported := slices.ContainsFunc(slices.Concat(s.causes, s.gaps), func(each cause) bool { return request.Gave(each.err) })
		if !request.Overcome && !reported && (!s.ended || !kube.IsOutOfReach(request.Err)) {
			return fmt.Sprintf("%s %s failed (%v), and this may follow from it: ", request.Method, request.Path, request.Err)
		}
	}
	return ""
}

// notTheSubjects drops the requests that the subject's own webhooks and APIs refused. If those cannot be told, none is dropped.
func (s *Spec) notTheSubjects(ctx context.Context, requests []kube.FailedRequest) []kube.FailedRequest {
	ctx, cancel := wait.WithTimeout(ctx, wait.APIServer)
	defer cancel()
	others := sync.OnceValues(func() (map[string]bool, error) { return s.whoseHooks(ctx) })
	return slices.DeleteFunc(requests, func(request kube.FailedRequest) bool {
		if request.Webhook+request.Group == "" {
			// In a cluster of wireproof's, only the subject brings admission policies.
			return request.Policy != "" && s.Run == nil
		}
		isSubjects, err := others()
		if request.Group != "" {
			return err == nil && isSubjects[request.Group+"/"]
		}
		// A webhook that is no longer registered was a copy of one of the subject's, or has gone with the subject.
		ofSubject, registered := isSubjects[request.Webhook]
		return err == nil && (ofSubject || !registered)
	})
}

// whoseHooks tells, of each webhook's name and of each GROUP/ that a hook serves or converts, whether it is the subject's.
func (s *Spec) whoseHooks(ctx context.Context) (map[string]bool, error) {
	subject, err := footprint.Find(ctx, s.cluster, s.Contract, s.Manifests())
	if err != nil {
		return nil, err
	}
	hooks, err := apihook.All(ctx, s.cluster)
	isSubjects := map[string]bool{}
	for _, hook := range hooks {
		var name string
		switch {
		case hook.Admission != nil:
			name = hook.Admission.Name
		case hook.Conversion != nil:
			name = hook.Conversion.Spec.Group + "/"
		default:
			name = hook.APIService.Spec.Group + "/"
		}
		isSubjects[name] = isSubjects[name] || subject.HasHook(hook)
	}
	return isSubjects, err
}
