package kueue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// caBundles holds the bundles with which the API server verifies one Service, by the name of their holder.
type caBundles map[string][]byte

// bundleReader finds the bundles for a Service.
type bundleReader func(context.Context, contract.Name) (caBundles, error)

func apiServiceBundle(version string) bundleReader {
	return func(ctx context.Context, _ contract.Name) (caBundles, error) {
		var service apiregistrationv1.APIService
		err := suite.Objects().Get(ctx, apiServiceName(version).Key(), &service)
		if apierrors.IsNotFound(err) {
			return nil, err
		}
		return caBundles{"the APIService " + service.Name: service.Spec.CABundle}, suite.Inconclusive(err)
	}
}

func webhookBundles(ctx context.Context, service contract.Name) (caBundles, error) {
	var mutating admissionv1.MutatingWebhookConfigurationList
	var validating admissionv1.ValidatingWebhookConfigurationList
	if err := errors.Join(suite.Objects().List(ctx, &mutating), suite.Objects().List(ctx, &validating)); err != nil {
		return nil, suite.Inconclusive(err)
	}
	bundles := caBundles{}
	add := func(webhook string, config admissionv1.WebhookClientConfig) {
		if calls(config, service) {
			bundles["the webhook "+webhook] = config.CABundle
		}
	}
	for _, configuration := range mutating.Items {
		for _, webhook := range configuration.Webhooks {
			add(webhook.Name+" of "+configuration.Name, webhook.ClientConfig)
		}
	}
	for _, configuration := range validating.Items {
		for _, webhook := range configuration.Webhooks {
			add(webhook.Name+" of "+configuration.Name, webhook.ClientConfig)
		}
	}
	if len(bundles) == 0 {
		return nil, fmt.Errorf("no admission webhook calls the Service %s", service)
	}
	return bundles, nil
}

func calls(config admissionv1.WebhookClientConfig, service contract.Name) bool {
	return config.Service != nil && service.Key() == client.ObjectKey{Namespace: config.Service.Namespace, Name: config.Service.Name}
}

func conversionBundles(ctx context.Context, service contract.Name) (caBundles, error) {
	var definitions apiextensionsv1.CustomResourceDefinitionList
	if err := suite.Objects().List(ctx, &definitions); err != nil {
		return nil, suite.Inconclusive(err)
	}
	bundles := caBundles{}
	for _, definition := range definitions.Items {
		conversion := definition.Spec.Conversion
		if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
			continue
		}
		if config := conversion.Webhook.ClientConfig; calls(admissionv1.WebhookClientConfig{Service: (*admissionv1.ServiceReference)(config.Service)}, service) {
			bundles["the CRD "+definition.Name] = config.CABundle
		}
	}
	return bundles, nil
}

// scrapeBundle returns the CA that the ServiceMonitor names.
func scrapeBundle(ctx context.Context, _ contract.Name) (caBundles, error) {
	var secret corev1.Secret
	name := suite.Contract().Certificates[metricsCertificate].Secret
	err := suite.Objects().Get(ctx, name.Key(), &secret)
	return caBundles{"the Secret " + string(name): secret.Data["ca.crt"]}, suite.Inconclusive(err)
}

// check judges each distinct bundle once, since many holders share one.
func (b caBundles) check(judge func(certificate.Seen) error) (misses error) {
	holders := map[string][]string{}
	for _, holder := range slices.Sorted(maps.Keys(b)) {
		holders[string(b[holder])] = append(holders[string(b[holder])], holder)
	}
	for _, encoded := range slices.Sorted(maps.Keys(holders)) {
		bundle, err := certificate.Parse("the caBundle of "+strings.Join(holders[encoded], ", "), []byte(encoded))
		if err == nil {
			err = judge(bundle)
		}
		misses = errors.Join(misses, err)
	}
	return misses
}

// trusted passes when every bundle verifies what each replica serves.
func trusted(name string, readers ...bundleReader) suite.Check {
	return func(ctx context.Context) error {
		expected := suite.Contract().Certificates[name]
		served, err := certificate.Served(ctx, expected)
		if err != nil {
			return err
		}
		all := caBundles{}
		for _, read := range readers {
			bundles, err := read(ctx, expected.Service)
			if err != nil {
				return err
			}
			maps.Copy(all, bundles)
		}
		return all.check(func(bundle certificate.Seen) (misses error) {
			for _, one := range served {
				misses = errors.Join(misses, one.VerifiedBy(bundle, expected.DNSNames()[0], suite.Now()))
			}
			return misses
		})
	}
}

// servedAndTrusted passes when each replica serves the Secret's certificate, and everything that calls it verifies it.
func servedAndTrusted(name string) suite.Check {
	readers := map[string][]bundleReader{
		visibilityCertificate: {apiServiceBundle(requiredVersion), apiServiceBundle(expectedVersion)},
		webhookCertificate:    {webhookBundles, conversionBundles},
		metricsCertificate:    {scrapeBundle},
	}
	return checks.InTurn(checks.Certificate(name), trusted(name, readers[name]...))
}
