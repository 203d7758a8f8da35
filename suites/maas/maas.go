// Package maas holds the MaaS Config controller to its requirements.
package maas

// Specs declares the suite.
func Specs() {
	admissionSpecs()
	egressSpecs()
	ruleSpecs()
	strictnessSpecs()
	conditionSpecs()
	telemetrySpecs()
	operandSpecs()
	lifecycleSpecs()
}
