package kueue

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

func apiServiceBundle(version string) certificate.BundleReader {
	return func(ctx context.Context, _ contract.Name) (certificate.Bundles, error) {
		var service apiregistrationv1.APIService
		err := suite.Objects().Get(ctx, apiServiceName(version).Key(), &service)
		if apierrors.IsNotFound(err) {
			return nil, err
		}
		return certificate.Bundles{"the APIService " + service.Name: service.Spec.CABundle}, suite.Inconclusive(err)
	}
}

func webhookBundles(ctx context.Context, service contract.Name) (certificate.Bundles, error) {
	bundles, err := certificate.AdmissionBundles(ctx, service)
	if err == nil && len(bundles) == 0 {
		return nil, fmt.Errorf("no admission webhook calls the Service %s", service)
	}
	return bundles, err
}

// scrapeBundle returns the CA that the ServiceMonitor names.
func scrapeBundle(ctx context.Context, _ contract.Name) (certificate.Bundles, error) {
	var secret corev1.Secret
	name := suite.Contract().Certificates[metricsCertificate].Secret
	err := suite.Objects().Get(ctx, name.Key(), &secret)
	return certificate.Bundles{"the Secret " + string(name): secret.Data["ca.crt"]}, suite.Inconclusive(err)
}

// servedAndTrusted passes when each replica serves the Secret's certificate, and everything that calls it verifies it.
func servedAndTrusted(name string) suite.Check {
	readers := map[string][]certificate.BundleReader{
		visibilityCertificate: {apiServiceBundle(requiredVersion), apiServiceBundle(expectedVersion)},
		webhookCertificate:    {webhookBundles, certificate.ConversionBundles},
		metricsCertificate:    {scrapeBundle},
	}
	return checks.InTurn(checks.Certificate(name), certificate.Trusted(name, readers[name]...))
}
