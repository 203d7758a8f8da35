package contract

import "time"

// The subject has settled before any spec runs, so these cover only what lags behind its readiness.
const (
	objectsCurrent = 30 * time.Second
)
