// Package hazard finds common mistakes in NetworkPolicies and CA bundles, in
// any namespace of a cluster or a dump. It needs no contract.
package hazard

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Check looks for one hazard.
type Check struct {
	ID, Title string
	// Find returns a line for each case, naming the object and the mend. It is
	// silent on what a dump lacks the objects for, and returns a
	// *dump.NotCollectedError if that left nothing to check.
	Find func(ctx context.Context, reader client.Reader, now time.Time) ([]string, error)
}

// Checks returns every check, in order of ID.
func Checks() []Check {
	return []Check{
		{"G-ADV-1", "every named port of a policy is declared by a pod", eachPolicy(undeclaredPorts)},
		{"G-ADV-2", "rules name the pod's port, not the Service's", eachPolicy(servicePorts)},
		{"G-ADV-3", "DNS is allowed over TCP wherever it is over UDP", eachPolicy(udpOnlyDNS)},
		{"G-ADV-4", "no selector is aimed at host-networked pods", eachPolicy(hostNetworkSelectors)},
		{"G-ADV-5", "every caBundle is set, in date and for its Service", badBundles},
	}
}
