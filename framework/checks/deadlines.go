package checks

import "time"

// Deadlines, named for what is awaited. They cost time only when something is wrong.
const (
	// A webhook that cannot be reached takes the API server 10 s, and a request may meet two.
	apiServerAnswers = 25 * time.Second
	exchangeEnds     = 10 * time.Second
	cachesFilled     = 15 * time.Second
	policyOnTheWire  = 15 * time.Second
	operatorReacts   = time.Minute
	objectsRemoved   = 90 * time.Second
	// A kubelet may take a minute and a half to refresh a mounted Secret.
	certificateServed = 150 * time.Second
	workloadRolled    = 3 * time.Minute
	subjectHealthy    = 5 * time.Minute
)

const betweenCalls = 100 * time.Millisecond
