// Package apihook lists what the API server calls a Service for: admission webhooks, conversion webhooks and APIServices.
package apihook

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// DefaultPort is the port of its Service that a hook calls unless it names another.
const DefaultPort = 443

// CopyPrefix starts the name of a configuration in which wireproof copies webhooks. The API server calls them in the order of these names.
const CopyPrefix = "0-wireproof-"

// Hook is one webhook or APIService.
type Hook struct {
	// Title reads as "the webhook A of B", "the CRD A" or "the APIService A".
	Title string
	// Kind, Name and Annotations are those of the object that registers it. Stored is false if that is a manifest.
	Kind, Name  string
	Annotations map[string]string
	Stored      bool
	Address
	Path     string
	CABundle []byte

	// One of these is set. A mutating webhook is given as a validating one, with which it agrees on all that is read.
	Admission  *admissionv1.ValidatingWebhook
	Conversion *apiextensionsv1.CustomResourceDefinition
	APIService *apiregistrationv1.APIService
}

// Address is a Service's port, or only the host of a URL.
type Address struct {
	// Host is the name for which the API server verifies the server.
	Host    string
	Service client.ObjectKey
	Port    contract.Port
}

// Verifies reports whether the API server verifies the server at all.
func (h Hook) Verifies() bool { return h.APIService == nil || !h.APIService.Spec.InsecureSkipTLSVerify }

// FailsClosed reports whether it is a webhook that refuses a write when it gives no answer. A conversion webhook always does.
func (h Hook) FailsClosed() bool {
	return h.Conversion != nil || h.Admission != nil && ptr.Deref(h.Admission.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
}

// Object names what registers the hook, in a finding.
func (h Hook) Object() result.Object { return result.Object{Kind: h.Kind, Name: h.Name} }

func newHook(kind string, owner metav1.Object, config admissionv1.WebhookClientConfig) Hook {
	h := Hook{Kind: kind, Name: owner.GetName(), Annotations: owner.GetAnnotations(), Stored: kube.IsStored(owner), CABundle: config.CABundle}
	if service := config.Service; service != nil {
		h.Host = service.Name + "." + service.Namespace + ".svc"
		h.Service = client.ObjectKey{Namespace: service.Namespace, Name: service.Name}
		h.Port, h.Path = contract.TCP(cmp.Or(ptr.Deref(service.Port, 0), DefaultPort)), ptr.Deref(service.Path, "")
	} else if parsed, err := url.Parse(ptr.Deref(config.URL, "")); err == nil {
		h.Host = parsed.Hostname()
	}
	return h
}

// Lister lists one sort of hook, whoever it belongs to.
type Lister func(context.Context, client.Reader) ([]Hook, error)

// All is a Lister of every hook that the API server calls.
func All(ctx context.Context, reader client.Reader) ([]Hook, error) {
	return join(ctx, reader, AdmissionWebhooks, ConversionWebhooks, APIServices)
}

// AdmissionWebhooks is a Lister.
func AdmissionWebhooks(ctx context.Context, reader client.Reader) ([]Hook, error) {
	return join(ctx, reader, MutatingWebhooks, ValidatingWebhooks)
}

func join(ctx context.Context, reader client.Reader, listers ...Lister) (hooks []Hook, err error) {
	for _, list := range listers {
		some, listErr := list(ctx, reader)
		hooks, err = append(hooks, some...), errors.Join(err, listErr)
	}
	return hooks, err
}

// MutatingWebhooks is a Lister. It leaves out wireproof's copies.
func MutatingWebhooks(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	var list admissionv1.MutatingWebhookConfigurationList
	err = reader.List(ctx, &list)
	for _, configuration := range list.Items {
		for _, webhook := range configuration.Webhooks {
			hooks = append(hooks, admission("MutatingWebhookConfiguration", &configuration, admissionv1.ValidatingWebhook{
				Name: webhook.Name, ClientConfig: webhook.ClientConfig, Rules: webhook.Rules, FailurePolicy: webhook.FailurePolicy,
				SideEffects: webhook.SideEffects, TimeoutSeconds: webhook.TimeoutSeconds, AdmissionReviewVersions: webhook.AdmissionReviewVersions,
				NamespaceSelector: webhook.NamespaceSelector, ObjectSelector: webhook.ObjectSelector, MatchConditions: webhook.MatchConditions,
			}))
		}
	}
	return slices.DeleteFunc(hooks, func(hook Hook) bool { return strings.HasPrefix(hook.Name, CopyPrefix) }), err
}

// ValidatingWebhooks is a Lister.
func ValidatingWebhooks(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	var list admissionv1.ValidatingWebhookConfigurationList
	err = reader.List(ctx, &list)
	for _, configuration := range list.Items {
		for _, webhook := range configuration.Webhooks {
			hooks = append(hooks, admission("ValidatingWebhookConfiguration", &configuration, webhook))
		}
	}
	return hooks, err
}

func admission(kind string, configuration metav1.Object, webhook admissionv1.ValidatingWebhook) Hook {
	hook := newHook(kind, configuration, webhook.ClientConfig)
	hook.Title, hook.Admission = "the webhook "+webhook.Name+" of "+hook.Name, &webhook
	return hook
}

// ConversionWebhooks is a Lister. It leaves out that of a CRD with one version, which the API server never calls.
func ConversionWebhooks(ctx context.Context, reader client.Reader) ([]Hook, error) {
	hooks, err := DeclaredConversionWebhooks(ctx, reader)
	return slices.DeleteFunc(hooks, func(hook Hook) bool { return len(hook.Conversion.Spec.Versions) < 2 }), err
}

// DeclaredConversionWebhooks is a Lister. It reads a few CRDs at a time and keeps no schema, since those are large.
func DeclaredConversionWebhooks(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	for next := ""; ; {
		var list apiextensionsv1.CustomResourceDefinitionList
		err = reader.List(ctx, &list, client.Limit(20), client.Continue(next))
		for _, definition := range list.Items {
			conversion := definition.Spec.Conversion
			if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
				continue
			}
			for i := range definition.Spec.Versions {
				definition.Spec.Versions[i].Schema = nil
			}
			config := conversion.Webhook.ClientConfig
			hook := newHook("CustomResourceDefinition", &definition, admissionv1.WebhookClientConfig{
				URL: config.URL, Service: (*admissionv1.ServiceReference)(config.Service), CABundle: config.CABundle,
			})
			hook.Title, hook.Conversion = "the CRD "+hook.Name, &definition
			hooks = append(hooks, hook)
		}
		if next = list.Continue; next == "" || err != nil {
			return hooks, err
		}
	}
}

// APIServices is a Lister. It leaves out those that the API server serves itself.
func APIServices(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	var list apiregistrationv1.APIServiceList
	err = reader.List(ctx, &list)
	for _, item := range list.Items {
		if service := item.Spec.Service; service != nil {
			to := &admissionv1.ServiceReference{Namespace: service.Namespace, Name: service.Name, Port: service.Port}
			hook := newHook("APIService", &item, admissionv1.WebhookClientConfig{Service: to, CABundle: item.Spec.CABundle})
			hook.Title, hook.APIService = "the APIService "+hook.Name, &item
			hook.Path = "/apis/" + item.Spec.Group + "/" + item.Spec.Version
			hooks = append(hooks, hook)
		}
	}
	return hooks, err
}
