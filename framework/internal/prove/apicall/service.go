package apicall

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/text/safewords"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

const callLabel = "wireproof.dev/call"

// ThroughServices has the API server make each call as it does for a user: through the Service, and verified by the caBundle.
//
// A webhook's own registration proves little, since it may fail open, or match nothing that can be made up. So each is copied into
// one that fails closed and matches a single dry run, by a random label. A stop follows it: a webhook whose Service does not exist,
// so that the dry run always ends in an error that says how far it got. A stop for another version has the object converted first.
func (c Caller) ThroughServices(ctx context.Context, calls []Call) []error {
	name := apihook.CopyPrefix + rand.String(8)
	remove, err := c.register(ctx, name, calls)
	defer remove()
	return inParallel(len(calls), func(i int) error {
		switch call, id := calls[i], callID(name, i); {
		case call.Hook.APIService != nil:
			return c.throughAggregator(ctx, call.Hook)
		case err != nil:
			return unproved(err)
		default:
			return call.outcome(id, c.dryRun(ctx, id, call.sample))
		}
	})
}

// register returns once the API server uses the copies. It reads a configuration as a whole, so one stop shows that.
func (c Caller) register(ctx context.Context, name string, calls []Call) (remove func(), err error) {
	configuration := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}}
	first := Call{sample: sample{resource: configMaps.resource}}
	for i, call := range calls {
		if call.Hook.APIService == nil {
			configuration.Webhooks = append(configuration.Webhooks, call.webhooks(callID(name, i))...)
			first.sample.object = empty(configMaps, call.Hook.Service.Namespace)
		}
	}
	if len(configuration.Webhooks) == 0 {
		return func() {}, nil
	}
	configuration.Webhooks = append(configuration.Webhooks, first.webhooks(name)...)
	remove = func() {
		ctx, cancel := wait.WithTimeout(context.WithoutCancel(ctx), wait.APIServer)
		defer cancel()
		// One that stays matches nothing.
		_ = c.Cluster.Delete(ctx, configuration)
	}
	if err := c.Cluster.Make(ctx, configuration); err != nil {
		return remove, fmt.Errorf("the webhooks could not be copied: %w", err)
	}
	return remove, wait.For(ctx, wait.Propagated, func(ctx context.Context) error {
		if err := c.dryRun(ctx, name, first.sample); !strings.Contains(fmt.Sprint(err), failedCalling(stopName(name))) {
			return errors.Join(errors.New("the API server does not use the copies of the webhooks"), err)
		}
		return nil
	})
}

func callID(configuration string, i int) string { return configuration + "-" + strconv.Itoa(i) }

func copyName(id string) string { return id + ".copy.wireproof.dev" }
func stopName(id string) string { return id + ".stop.wireproof.dev" }

func (c Call) webhooks(id string) []admissionv1.MutatingWebhook {
	resource := c.sample.resource
	rule := admissionv1.Rule{APIGroups: []string{resource.Group}, APIVersions: []string{resource.Version}, Resources: []string{resource.Resource}}
	stop := admissionv1.MutatingWebhook{
		Name:                    stopName(id),
		ClientConfig:            admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "wireproof-nowhere", Name: "stop"}},
		Rules:                   []admissionv1.RuleWithOperations{{Operations: []admissionv1.OperationType{admissionv1.Create}, Rule: rule}},
		ObjectSelector:          &metav1.LabelSelector{MatchLabels: map[string]string{callLabel: id}},
		FailurePolicy:           new(admissionv1.Fail),
		MatchPolicy:             new(admissionv1.Equivalent),
		SideEffects:             new(admissionv1.SideEffectClassNone),
		AdmissionReviewVersions: []string{"v1"},
	}
	if c.toVersion != "" {
		stop.Rules[0].APIVersions = []string{c.toVersion}
	}
	original := c.Hook.Admission
	if original == nil {
		return []admissionv1.MutatingWebhook{stop}
	}
	copied := stop
	copied.Name, copied.ClientConfig, copied.SideEffects = copyName(id), original.ClientConfig, original.SideEffects
	copied.TimeoutSeconds, copied.AdmissionReviewVersions = original.TimeoutSeconds, original.AdmissionReviewVersions
	return []admissionv1.MutatingWebhook{copied, stop}
}

func (c Caller) dryRun(ctx context.Context, id string, of sample) error {
	ctx, cancel := wait.WithTimeout(ctx, wait.WebhookCall)
	defer cancel()
	object := of.object.DeepCopy()
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{callLabel: id}))
	return c.Cluster.Create(ctx, object, client.DryRunAll)
}

func failedCalling(webhook string) string { return fmt.Sprintf("failed calling webhook %q: ", webhook) }

// outcome reads how a dry run ended. The API server tells that only in words: its status for a call that failed is a bare
// InternalError, that for a denial is the webhook's own, and neither has a field for the webhook's name.
func (c Call) outcome(id string, ending error) error {
	if ending == nil {
		return unproved(errors.New("the dry run passed by the copy of the webhook"))
	}
	text := ending.Error()
	if strings.Contains(text, failedCalling(stopName(id))) || strings.Contains(text, fmt.Sprintf("admission webhook %q denied", copyName(id))) {
		return nil
	}
	_, cause, failed := strings.Cut(text, failedCalling(copyName(id)))
	if _, rest, converting := strings.Cut(text, "conversion webhook for "); converting && c.Hook.Conversion != nil {
		_, cause, failed = strings.Cut(rest, " failed: ")
	}
	cause = strings.TrimPrefix(cause, "failed to call webhook: ")
	switch {
	case !failed:
		return unproved(fmt.Errorf("the dry run did not get as far as the webhook: %w", ending))
	case strings.Contains(cause, "could not find the requested resource"):
		return c.notServed()
	// A server that panics on an empty object hangs up.
	case strings.HasPrefix(cause, "Post ") && !strings.HasSuffix(cause, "EOF"), strings.HasPrefix(cause, "could not get REST client"):
		return errors.New(cause)
	case strings.HasPrefix(cause, "Post "):
		return c.failed(cause)
	default:
		// The webhook's own words may quote the sample, which is the user's.
		return c.failed(safewords.New().Filter(cause))
	}
}
