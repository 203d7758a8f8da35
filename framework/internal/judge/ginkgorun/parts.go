package ginkgorun

// The labels by which a spec declares what it touches. The name of a part follows each.
const (
	Changes    = "changes:"
	NeedsStill = "still:"
)

// The parts that every suite has. Any other name is of a part of the suite's own subject.
const (
	TheCluster = "cluster"
	TheSubject = "subject"
	APIs       = "apis"
	Nodes      = "nodes"
)

// Alone labels a disruptive spec that changes TheCluster.
const Alone = "alone"

// Watching labels a spec that changes nothing, and has a process beside the plain ones of its suite.
const Watching = "watching"
