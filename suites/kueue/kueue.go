// Package kueue holds the OpenShift Kueue operator to its requirements.
package kueue

import (
	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/suite"
)

// Specs declares the suite.
func Specs() {
	letTheManagerSettle()
	trafficSpecs()
	metricsSpecs()
	admissionSpecs()
	visibilitySpecs()
	authorizationSpecs()
	objectSpecs()
	certificateSpecs()
	advisorySpecs()
	checks.ListenerSpecs()
	conditionSpecs()
	outageSpecs()
	driftSpecs()
	lifecycleSpecs()
	renewalSpecs()
	suite.Share(borrowConfiguration, reconfigurationSpecs)
	suite.Share(deleteKueue, removalSpecs)
	experimentSpecs()
}
