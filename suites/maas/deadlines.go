package maas

import "time"

// Deadlines are long, since they cost time only when something is wrong.
const (
	reconciled   = 20 * time.Second
	onTheWire    = 30 * time.Second
	writeAllowed = 10 * time.Second
	// The garbage collector learns of new kinds only every 30 seconds.
	collected = 90 * time.Second
)

// quietWindow is how long something must not happen, once the controller has seen the change that could cause it.
const quietWindow = time.Second
