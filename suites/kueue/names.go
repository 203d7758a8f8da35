package kueue

import (
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

const (
	namespace = "openshift-kueue-operator"

	kueueAPIVersion = "kueue.openshift.io/v1"
	kueueKind       = "Kueue"
	singleton       = "cluster"

	managerName   = "kueue-controller-manager"
	managers      = 2
	configMapName = namespace + "/kueue-manager-config"
	apiPolicyName = namespace + "/kueue-allow-egress-kube-apiserver"

	visibilityGroup = "visibility.kueue.x-k8s.io"
	// The dumps hold the first of the visibility API's versions, and the real operator serves both.
	requiredVersion = "v1beta1"
	expectedVersion = "v1beta2"
)

// What a spec can change of the subject. Each starts and ends with all of its health, and so needs all of it still.
// One that takes an APIService down also changes suite.APIs, since discovery then fails for every client of the cluster.
const (
	theManagers     suite.Part = "managers"
	theCertificates suite.Part = "certificates"
	thePolicies     suite.Part = "policies"
	theConditions   suite.Part = "conditions"
)

// Certificates of the contract.
const (
	webhookCertificate    = "webhook-cert"
	visibilityCertificate = "kueue-visibility-server-cert"
	metricsCertificate    = "metrics-certs"
)

var allCertificates = []string{visibilityCertificate, webhookCertificate, metricsCertificate}

func theKueue() *unstructured.Unstructured {
	return suite.Object(kueueAPIVersion, kueueKind, singleton)
}

func managerDeployment() contract.Name { return suite.Contract().Parties[manager].Deployment }

func nameOf(object client.Object) contract.Name {
	return contract.Name(path.Join(object.GetNamespace(), object.GetName()))
}

func apiServiceName(version string) contract.Name {
	return contract.Name(version + "." + visibilityGroup)
}

func kueueIs(conditionType, status, reason string) contract.Condition {
	return suite.Condition(theKueue(), conditionType, status, reason)
}

func apiServiceAvailable(status, reason string) suite.Check {
	return suite.Conditions(suite.Condition(theAPIService(requiredVersion), "Available", status, reason))
}

func theAPIService(version string) *unstructured.Unstructured {
	return suite.Object("apiregistration.k8s.io/v1", "APIService", apiServiceName(version))
}

func thePolicy(name contract.Name) *unstructured.Unstructured {
	return suite.Object("networking.k8s.io/v1", "NetworkPolicy", name)
}
