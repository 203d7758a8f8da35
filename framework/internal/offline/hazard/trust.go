package hazard

import (
	"context"
	"net/url"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// trust is a server that the API server calls, and the bundle that it verifies
// the server with.
type trust struct {
	kind   string
	owner  metav1.Object
	host   string
	bundle []byte
	// mayUseSystemRoots is true of a URL. No public CA signs a Service's name.
	mayUseSystemRoots bool
}

func apiServices(ctx context.Context, reader client.Reader) ([]trust, error) {
	var list apiregistrationv1.APIServiceList
	err := reader.List(ctx, &list)
	var trusts []trust
	for i := range list.Items {
		item := &list.Items[i]
		if service := item.Spec.Service; service != nil && !item.Spec.InsecureSkipTLSVerify {
			trusts = append(trusts, trust{kind: "APIService", owner: item, host: serviceHost(service.Name, service.Namespace), bundle: item.Spec.CABundle})
		}
	}
	return trusts, err
}

func validatingWebhooks(ctx context.Context, reader client.Reader) ([]trust, error) {
	var list admissionv1.ValidatingWebhookConfigurationList
	err := reader.List(ctx, &list)
	var trusts []trust
	for i := range list.Items {
		item := &list.Items[i]
		for j := range item.Webhooks {
			trusts = append(trusts, webhookTrust("ValidatingWebhookConfiguration", item, item.Webhooks[j].ClientConfig))
		}
	}
	return trusts, err
}

func mutatingWebhooks(ctx context.Context, reader client.Reader) ([]trust, error) {
	var list admissionv1.MutatingWebhookConfigurationList
	err := reader.List(ctx, &list)
	var trusts []trust
	for i := range list.Items {
		item := &list.Items[i]
		for j := range item.Webhooks {
			trusts = append(trusts, webhookTrust("MutatingWebhookConfiguration", item, item.Webhooks[j].ClientConfig))
		}
	}
	return trusts, err
}

func conversionWebhooks(ctx context.Context, reader client.Reader) ([]trust, error) {
	var list apiextensionsv1.CustomResourceDefinitionList
	err := reader.List(ctx, &list)
	var trusts []trust
	for i := range list.Items {
		item := &list.Items[i]
		conversion := item.Spec.Conversion
		if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
			continue
		}
		config := conversion.Webhook.ClientConfig
		trusts = append(trusts, webhookTrust("CustomResourceDefinition", item, admissionv1.WebhookClientConfig{
			URL: config.URL, Service: (*admissionv1.ServiceReference)(config.Service), CABundle: config.CABundle,
		}))
	}
	return trusts, err
}

func webhookTrust(kind string, owner metav1.Object, config admissionv1.WebhookClientConfig) trust {
	t := trust{kind: kind, owner: owner, bundle: config.CABundle, mayUseSystemRoots: config.Service == nil}
	if config.Service != nil {
		t.host = serviceHost(config.Service.Name, config.Service.Namespace)
	} else if config.URL != nil {
		if parsed, err := url.Parse(*config.URL); err == nil {
			t.host = parsed.Hostname()
		}
	}
	return t
}

func serviceHost(name, namespace string) string {
	return name + "." + namespace + ".svc"
}
