package wait

import (
	"context"
	"fmt"
	"strconv"
	"time"
)

// Timeouts of set-up and of the cluster. They are long, since they cost time only when something is wrong.
// Each comment says what is awaited. docs/timeouts.md repeats the values.
const (
	APIServer      = 10 * time.Second // one request to the API server
	PartyCreated   = 10 * time.Second // a party's workload to exist
	Propagated     = 20 * time.Second // a pod's identity or a webhook's configuration to spread, and Hubble to answer
	AgentListens   = 30 * time.Second // a running agent to answer
	FlowsShown     = 30 * time.Second // a packet to show in Hubble
	KindServed     = 30 * time.Second // a new CRD to be served
	WebhooksServed = 30 * time.Second // a new subject's webhooks to answer
	PodsPresent    = 45 * time.Second // a party's pods to run
	Diagnosis      = 45 * time.Second // gathering what explains a failure
	BusyAPIServer  = time.Minute      // a kept cluster to answer, or another run's Lease to end
	PolicyRealised = 90 * time.Second // a changed policy to apply, with a pod that restarts meanwhile
	AgentRunning   = 2 * time.Minute  // an agent or a stand-in to start
	Removal        = 2 * time.Minute  // what wireproof deletes to be gone
	CleanUp        = 3 * time.Minute  // putting things back, after an interruption too
	SubjectReady   = 4 * time.Minute  // the subject to become ready after it is installed
	PlatformReady  = 8 * time.Minute  // Cilium, DNS and cert-manager
	ClusterStart   = 15 * time.Minute // kind to create the nodes
	SuiteProcess   = 45 * time.Minute // one batch of a suite's specs
	Images         = 90 * time.Minute // building or pulling images
)

// Timeouts of what a spec awaits of its subject.
const (
	PathOpens         = 5 * time.Second   // an allowed path, once the subject is ready
	Exchange          = 10 * time.Second  // one request or TLS handshake with a pod, or the whole scan of one port
	CachesFilled      = 15 * time.Second  // a controller or the API server to notice an object
	PolicyOnTheWire   = 15 * time.Second  // a policy to apply to packets
	Reconciled        = 20 * time.Second  // a controller to act on a change
	Converged         = 30 * time.Second  // its objects and its traffic to follow
	WebhookCall       = 35 * time.Second  // a request that goes through a webhook
	NamespaceRemoved  = 45 * time.Second  // a spec's namespace to go
	OperatorReacts    = time.Minute       // an operator to repair or report something
	ObjectsRemoved    = 90 * time.Second  // the garbage collector
	Settled           = 90 * time.Second  // an operand to stop rolling
	CertificateServed = 150 * time.Second // a renewed certificate to be served; a kubelet may take 90 s to refresh a Secret
	WorkloadRolled    = 3 * time.Minute   // a rollout
	LeaderElected     = 4 * time.Minute   // a new leader, where the last did not give up its lease
	SubjectHealthy    = 5 * time.Minute   // the subject to recover from a disruption
)

// LargestScale keeps the longest timeout under a week.
const LargestScale = 100

// Scale stretches every timeout of this process. It is set once, before anything waits.
var Scale = 1.0

// ParseScale reads a value for Scale.
func ParseScale(text string) (float64, error) {
	if scale, err := strconv.ParseFloat(text, 64); err == nil && scale >= 1 && scale <= LargestScale {
		return scale, nil
	}
	return 1, fmt.Errorf("it is not a number from 1 to %d", LargestScale)
}

// Scaled stretches a timeout that goes to something other than this package.
func Scaled(timeout time.Duration) time.Duration { return time.Duration(float64(timeout) * Scale) }

// WithTimeout is context.WithTimeout with the timeout scaled.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, Scaled(timeout))
}
