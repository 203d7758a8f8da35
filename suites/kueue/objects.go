package kueue

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

func objectSpecs() {
	It("K-OBJ-1 has the specified NetworkPolicies, owned by the Kueue", Label("objects", "required"), func(ctx SpecContext) {
		suite.Hold(checks.Policies(ifPresent(ctx, theKueue()))(ctx))
	})

	It("K-OBJ-2 labels the pods, and names the manager's ports, as the policies need", Label("objects", "expected"), func(ctx SpecContext) {
		var failures []error
		for _, pod := range suite.Pods(ctx, manager) {
			failures = append(failures, suite.About("Pod", nameOf(&pod), checkManagerPod(&pod)))
		}
		for _, pod := range suite.Pods(ctx, operator) {
			failures = append(failures, suite.About("Pod", nameOf(&pod), checkOperatorPod(&pod)))
		}
		suite.Hold(failures...)
	})

	It("K-OBJ-3 has the same two ready managers behind each Service, on the specified port", Label("objects", "required"), func(ctx SpecContext) {
		suite.Hold(checkEndpoints(endpointSlices(ctx)))
	})

	It("K-OBJ-4 configures the manager with the specified values", Label("objects", "required"), func(ctx SpecContext) {
		expected, err := expectedConfiguration(frameworksOf(ifPresent(ctx, theKueue())), expectedTLS(ctx))
		suite.Must(err)
		suite.Hold(suite.About("ConfigMap", configMapName, checkConfiguration(expected, suite.Get(ctx, configMapName, &corev1.ConfigMap{}))))
	})

	It("K-OBJ-5 holds a CA in kube-root-ca.crt", Label("objects", "required"), func(ctx SpecContext) {
		suite.Hold(suite.About("ConfigMap", namespace+"/kube-root-ca.crt", rootBundle(ctx).HoldsCA(suite.Now())))
	})

	It("K-OBJ-5 verifies the API server with kube-root-ca.crt", Label("objects", "required"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
		const host = "kubernetes.default.svc"
		// No policy restricts the neighbour.
		neighbour := traffic.Members(ctx, "neighbour")[0]
		address := traffic.ServiceAddress(ctx, suite.Contract().Parties["control-plane"].Services[0])
		chain, err := neighbour.Handshake(ctx, address, host)
		suite.Must(err)
		served := certificate.Seen{Source: "the API server", Chain: chain}
		certificate.Record(served)
		suite.Hold(served.VerifiedBy(rootBundle(ctx), host, suite.Now()))
	})

	It("K-OBJ-5 has OpenShift's service CA injected", Label("objects", "required"), func(ctx SpecContext) {
		const name, injection = "openshift-service-ca.crt", "service.beta.openshift.io/inject-cabundle"
		if !suite.Find(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}) && !signedByOpenShift(rootBundle(ctx)) {
			suite.NotApplicable("only OpenShift has a service CA")
		}
		configMap := suite.Get(ctx, namespace+"/"+name, &corev1.ConfigMap{})
		suite.Hold(suite.About("ConfigMap", nameOf(configMap), errors.Join(
			equal(fmt.Sprintf("the annotation %s of the ConfigMap %s", injection, name), configMap.Annotations[injection], "true"),
			bundleIn(configMap, "service-ca.crt").HoldsCA(suite.Now()),
		)))
	})

	for _, served := range []struct{ version, level string }{{requiredVersion, "required"}, {expectedVersion, "expected"}} {
		It("K-OBJ-6 registers the APIService for "+served.version+" as specified", Label("objects", served.level), func(ctx SpecContext) {
			service := suite.Get(ctx, apiServiceName(served.version), &apiregistrationv1.APIService{})
			suite.Hold(suite.About("APIService", nameOf(service), checkAPIService(service, served.version, ifPresent(ctx, theKueue()).GetUID())))
		})
	}
}

func expectedTLS(ctx context.Context) tlsSettings {
	settings, err := settingsFor(ifPresent(ctx, checks.ClusterTLSObject()))
	suite.Must(err)
	return settings
}

func rootBundle(ctx context.Context) certificate.Seen {
	return bundleIn(suite.Get(ctx, namespace+"/kube-root-ca.crt", &corev1.ConfigMap{}), "ca.crt")
}

func bundleIn(configMap *corev1.ConfigMap, key string) certificate.Seen {
	bundle, err := certificate.Parse(fmt.Sprintf("%s of the ConfigMap %s", key, configMap.Name), []byte(configMap.Data[key]))
	suite.Hold(suite.About("ConfigMap", nameOf(configMap), err))
	certificate.Record(bundle)
	return bundle
}

// signedByOpenShift tells OpenShift from other clusters by something that every dump has, and that wireproof does not imitate.
func signedByOpenShift(roots certificate.Seen) bool {
	return slices.ContainsFunc(roots.Chain, func(root *x509.Certificate) bool {
		return slices.Contains(root.Subject.OrganizationalUnit, "openshift")
	})
}
