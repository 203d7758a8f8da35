package footprint

import (
	"context"
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
)

// Hook is something for which the API server calls a server: an admission webhook, a conversion webhook or an APIService.
type Hook struct {
	// Title reads as "the webhook A of B", "the CRD A" or "the APIService A".
	Title string
	// Kind and Name are those of the object that registers it.
	Kind, Name string
	// Service is empty for a webhook that is called by URL.
	Service  client.ObjectKey
	Port     contract.Port
	Path     string
	CABundle []byte

	// One of these is set. A mutating webhook is given as a validating one, with which it agrees on all that is read.
	Admission  *admissionv1.ValidatingWebhook
	Conversion *apiextensionsv1.CustomResourceDefinition
	APIService *apiregistrationv1.APIService
}

// Host is the name for which the API server verifies the server.
func (h Hook) Host() string { return h.Service.Name + "." + h.Service.Namespace + ".svc" }

// Verifies reports whether the API server verifies the server at all.
func (h Hook) Verifies() bool { return h.APIService == nil || !h.APIService.Spec.InsecureSkipTLSVerify }

func (h Hook) calling(service *admissionv1.ServiceReference, bundle []byte) Hook {
	if h.CABundle = bundle; service != nil {
		h.Service = client.ObjectKey{Namespace: service.Namespace, Name: service.Name}
		h.Port, h.Path = contract.TCP(ptr.Deref(service.Port, 443)), ptr.Deref(service.Path, "")
	}
	return h
}

// Lister lists one sort of hook, whoever it belongs to.
type Lister func(context.Context, client.Reader) ([]Hook, error)

// AdmissionWebhooks is a Lister.
func AdmissionWebhooks(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	var mutating admissionv1.MutatingWebhookConfigurationList
	var validating admissionv1.ValidatingWebhookConfigurationList
	if err := errors.Join(reader.List(ctx, &mutating), reader.List(ctx, &validating)); err != nil {
		return nil, err
	}
	add := func(kind, name string, webhook admissionv1.ValidatingWebhook) {
		hook := Hook{Title: "the webhook " + webhook.Name + " of " + name, Kind: kind, Name: name, Admission: &webhook}
		hooks = append(hooks, hook.calling(webhook.ClientConfig.Service, webhook.ClientConfig.CABundle))
	}
	for _, configuration := range mutating.Items {
		for _, webhook := range configuration.Webhooks {
			add("MutatingWebhookConfiguration", configuration.Name, admissionv1.ValidatingWebhook{
				Name: webhook.Name, ClientConfig: webhook.ClientConfig, Rules: webhook.Rules, FailurePolicy: webhook.FailurePolicy,
				SideEffects: webhook.SideEffects, TimeoutSeconds: webhook.TimeoutSeconds, AdmissionReviewVersions: webhook.AdmissionReviewVersions,
			})
		}
	}
	for _, configuration := range validating.Items {
		for _, webhook := range configuration.Webhooks {
			add("ValidatingWebhookConfiguration", configuration.Name, webhook)
		}
	}
	return slices.DeleteFunc(hooks, func(hook Hook) bool { return strings.HasPrefix(hook.Name, CopyPrefix) }), nil
}

// CopyPrefix starts the name of a configuration in which wireproof copies webhooks. The API server calls them in the order of these names.
const CopyPrefix = "0-wireproof-"

// ConversionWebhooks is a Lister. It leaves out that of a CRD with one version, which the API server never calls.
func ConversionWebhooks(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	var definitions apiextensionsv1.CustomResourceDefinitionList
	err = reader.List(ctx, &definitions)
	for _, definition := range definitions.Items {
		if conversion := definition.Spec.Conversion; len(definition.Spec.Versions) > 1 &&
			conversion != nil && conversion.Webhook != nil && conversion.Webhook.ClientConfig != nil {
			config := conversion.Webhook.ClientConfig
			hook := Hook{Title: "the CRD " + definition.Name, Kind: "CustomResourceDefinition", Name: definition.Name, Conversion: &definition}
			hooks = append(hooks, hook.calling((*admissionv1.ServiceReference)(config.Service), config.CABundle))
		}
	}
	return hooks, err
}

// APIServices is a Lister. It leaves out those that the API server serves itself.
func APIServices(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	var list apiregistrationv1.APIServiceList
	err = reader.List(ctx, &list)
	for _, item := range list.Items {
		if service := item.Spec.Service; service != nil {
			hook := Hook{Title: "the APIService " + item.Name, Kind: "APIService", Name: item.Name, APIService: &item}
			hooks = append(hooks, hook.calling(&admissionv1.ServiceReference{
				Namespace: service.Namespace, Name: service.Name, Port: service.Port, Path: new("/apis/" + item.Spec.Group + "/" + item.Spec.Version),
			}, item.Spec.CABundle))
		}
	}
	return hooks, err
}

// AllHooks is a Lister.
func AllHooks(ctx context.Context, reader client.Reader) (hooks []Hook, err error) {
	for _, list := range []Lister{AdmissionWebhooks, ConversionWebhooks, APIServices} {
		some, listErr := list(ctx, reader)
		hooks, err = append(hooks, some...), errors.Join(err, listErr)
	}
	return hooks, err
}

// Hooks returns the subject's: those that call it, and those that came with its manifests, whatever they call.
func (f *Footprint) Hooks(ctx context.Context, reader client.Reader, list Lister) ([]Hook, error) {
	hooks, err := list(ctx, reader)
	return slices.DeleteFunc(hooks, func(hook Hook) bool { return !f.HasHook(hook) }), err
}

// HasHook reports whether a hook is the subject's.
func (f *Footprint) HasHook(hook Hook) bool {
	return f.Has(hook.Service.Namespace) || f.Shipped(hook.Kind, client.ObjectKey{Name: hook.Name}) ||
		slices.ContainsFunc(f.Services, func(service corev1.Service) bool { return client.ObjectKeyFromObject(&service) == hook.Service })
}
