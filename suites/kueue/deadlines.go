package kueue

import "time"

// Deadlines, named for what is awaited. They cost time only when something is wrong.
const (
	apiServerAnswers = 25 * time.Second
	cachesFilled     = 15 * time.Second
	policyOnTheWire  = 15 * time.Second
	operatorReacts   = time.Minute
	managerSettles   = 90 * time.Second
	objectsRemoved   = 90 * time.Second
	namespaceRemoved = 45 * time.Second
	// If its Certificates go in the middle of a reconciliation, the real operator first waits two minutes for them.
	certManagerMissed = 2*time.Minute + operatorReacts
	// A kubelet may take a minute and a half to refresh a mounted Secret.
	certificateServed = 150 * time.Second
	managerRolled     = 3 * time.Minute
	// A leader that did not give up its lease is followed after 2m17s, and up to a minute of retry period.
	leaderElected  = 4 * time.Minute
	subjectHealthy = 5 * time.Minute
)

// Windows, for which something must not happen.
const (
	// The real operator rolls the manager again as each caBundle arrives.
	noFurtherRollout = 5 * time.Second
	stuckRollout     = 45 * time.Second
	staysHealthy     = 2 * time.Second
	staysUnchanged   = 3 * time.Second
	// A manager that rolled more lately than this is watched for the rest of the time.
	sinceLastRollout = 35 * time.Second
	operatorNotices  = 8 * time.Second
)
