// Package maas holds the MaaS Config controller to its requirements.
package maas

import "github.com/wireproof/wireproof/framework/checks"

// Specs declares the suite.
func Specs() {
	checks.ListenerSpecs()
	admissionSpecs()
	egressSpecs()
	ruleSpecs()
	strictnessSpecs()
	conditionSpecs()
	telemetrySpecs()
	operandSpecs()
	lifecycleSpecs()
}
