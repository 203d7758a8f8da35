// Package kueue holds the OpenShift Kueue operator to its requirements.
package kueue

// Specs declares the suite.
func Specs() {
	trafficSpecs()
	metricsSpecs()
	admissionSpecs()
	visibilitySpecs()
	objectSpecs()
}
