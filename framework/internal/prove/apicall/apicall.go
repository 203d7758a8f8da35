// Package apicall has the real API server call a subject's webhooks and APIServices, and says whether they answered.
package apicall

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// Each call may cost the subject a handshake, and it may have little CPU.
const callsAtOnce = 16

// ErrUnproved marks the error of a call that shows neither that the hook answers nor that it does not.
var ErrUnproved = errors.New("this proves nothing")

// ErrDormant marks a webhook whose server answers, and does not serve its path while the cluster has none of its API groups.
// Operators register such a path only once those exist, and until then the API server never calls it.
var ErrDormant = errors.New("its path is not served, but this cluster has none of the API groups that it is for")

// IsFailure reports whether a call's outcome shows that the hook does not answer.
func IsFailure(outcome error) bool {
	return outcome != nil && !errors.Is(outcome, ErrUnproved) && !errors.Is(outcome, ErrDormant)
}

func unproved(err error) error { return fmt.Errorf("%w: %w", ErrUnproved, err) }

// Call is one thing that a hook is asked.
type Call struct {
	Hook apihook.Hook
	// sample is what a webhook is sent, and toVersion what a conversion webhook is to make of it.
	sample    sample
	toVersion string
	dormant   bool
}

func (c Call) String() string {
	if c.Hook.Conversion != nil {
		return fmt.Sprintf("the conversion webhook of %s, from %s to %s,", c.Hook.Title, c.sample.resource.Version, c.toVersion)
	}
	return c.Hook.Title
}

// DryRun returns the resource and namespace of the dry run that makes the call through its Service. An APIService needs none.
func (c Call) DryRun() (resource schema.GroupResource, namespace string, needed bool) {
	if c.sample.object == nil {
		return resource, "", false
	}
	return c.sample.resource.GroupResource(), c.sample.object.GetNamespace(), true
}

// Caller makes calls through one API server. Its methods may run in any goroutine.
type Caller struct {
	Cluster *kube.Cluster
	// Examples are objects that the subject is known to take.
	Examples []*unstructured.Unstructured
}

// inParallel returns the outcome of each of a number of calls.
func inParallel(count int, call func(i int) error) []error {
	outcomes := make([]error, count)
	// A cancelled context would leave calls unmade, and their outcomes nil.
	workqueue.ParallelizeUntil(context.Background(), callsAtOnce, count, func(i int) { outcomes[i] = call(i) })
	return outcomes
}

func (c Call) notServed() error {
	if c.dormant {
		return ErrDormant
	}
	return fmt.Errorf("its path %q is not served: it answered 404", c.Hook.Path)
}

// failed returns the error of a call. It proves nothing if an empty sample may be the cause.
func (c Call) failed(cause string) error {
	if c.sample.real {
		return errors.New(cause)
	}
	return unproved(fmt.Errorf("%s; it was sent an empty %s, so add a true one to install.resources", cause, c.sample.object.GetKind()))
}

func (c Caller) throughAggregator(ctx context.Context, hook apihook.Hook) error {
	ctx, cancel := wait.WithTimeout(ctx, wait.WebhookCall)
	defer cancel()
	status, body, err := send(ctx, c.Cluster.Clientset.CoreV1().RESTClient().Get().AbsPath(hook.Path))
	if err == nil && strings.Contains(string(body), `"resources"`) {
		return nil
	}
	cause := fmt.Errorf("GET %s got %d, %.300q", hook.Path, status, safe.Value(string(body)))
	if status == 0 {
		cause = fmt.Errorf("GET %s got no answer: %w", hook.Path, err)
	}
	for _, condition := range hook.APIService.Status.Conditions {
		if condition.Status != "True" {
			cause = fmt.Errorf("%w; it is not %s: %s", cause, condition.Type, condition.Message)
		}
	}
	return cause
}

// send returns the status 0 only if no answer came.
func send(ctx context.Context, request *rest.Request) (status int, body []byte, err error) {
	body, err = request.SetHeader("Accept", "application/json").Do(ctx).StatusCode(&status).Raw()
	// client-go keeps a refusal that is not JSON only in its error.
	if refusal, is := errors.AsType[*apierrors.StatusError](err); is && status == 0 {
		return int(refusal.ErrStatus.Code), []byte(refusal.Error()), err
	}
	return status, body, err
}

// NewCaller takes the resources of a contract's install for its examples.
func NewCaller(cluster *kube.Cluster, of *contract.Contract) Caller {
	caller := Caller{Cluster: cluster}
	for _, resource := range of.Install.Resources {
		caller.Examples = append(caller.Examples, &unstructured.Unstructured{Object: resource})
	}
	return caller
}
