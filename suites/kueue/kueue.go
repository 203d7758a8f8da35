// Package kueue holds the OpenShift Kueue operator to its requirements.
package kueue

// Specs declares the suite.
func Specs() {
	letTheManagerSettle()
	trafficSpecs()
	metricsSpecs()
	admissionSpecs()
	visibilitySpecs()
	objectSpecs()
	certificateSpecs()
	advisorySpecs()
	conditionSpecs()
	outageSpecs()
	driftSpecs()
	lifecycleSpecs()
	experimentSpecs()
}
