package faults

import "time"

// Deadlines, named for what is awaited. They cost time only when something is wrong.
const (
	policyRealised   = time.Minute
	operatorReplaced = 2 * time.Minute
	signsChanged     = 2 * time.Minute
)
