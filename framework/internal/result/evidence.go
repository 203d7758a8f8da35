package result

import (
	"fmt"
	"time"
)

// Evidence is what a spec saw.
type Evidence struct {
	// Failures and Findings are the subject's fault. Gaps are not known to be.
	Failures []Failure `json:"failures,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	Gaps     []Gap     `json:"gaps,omitempty"`

	Cells        []Cell        `json:"cells,omitempty"`
	Openings     []Opening     `json:"openings,omitempty"`
	Certificates []Certificate `json:"certificates,omitempty"`
	Conditions   []Condition   `json:"conditions,omitempty"`
	Timings      []Timing      `json:"timings,omitempty"`
	// Ports are on their way to the run's table.
	Ports []Port `json:"ports,omitempty"`
	// Warnings are of the cluster and not of this spec, so the run's notes repeat them.
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// Expectation is what the contract says of a cell.
type Expectation string

// The expectations of a cell.
const (
	Open     Expectation = "open"
	Closed   Expectation = "closed"
	Unjudged Expectation = "unjudged"
)

// Verdict is what a probe showed.
type Verdict string

// The verdicts of a probe. NotListening is for a port that a real pod must serve, and does not.
const (
	Allowed      Verdict = "allowed"
	Denied       Verdict = "denied"
	NotListening Verdict = "not-listening"
	Inconclusive Verdict = "inconclusive"
)

// Proof is the kind of evidence behind a verdict.
type Proof string

// The kinds of proof. Reset is the target's own refusal of a port where nothing listens.
// Reject is the ICMP error by which some plugins deny, with a listening target and the policies' agreement.
// PeersDrop is a drop at the end that is not restricted, which alone proves nothing.
// Computed comes from reading policies: nothing was observed.
const (
	Answer           Proof = "answer"
	Reset            Proof = "reset"
	PolicyDrop       Proof = "policy-drop"
	Reject           Proof = "reject"
	PeersDrop        Proof = "peers-drop"
	ConfirmedTimeout Proof = "confirmed-timeout"
	Computed         Proof = "computed"
)

// Cell is one connection: who dialled whom, what was expected and what happened.
type Cell struct {
	From End `json:"from"`
	To   End `json:"to"`
	// Port is the target's own port, such as "8443/TCP".
	Port string `json:"port"`
	// Family is "IPv4" or "IPv6". It is empty where the two ends have only IPv4.
	Family string `json:"family,omitempty"`
	// Service is the NAMESPACE/NAME that was dialled in place of the target's address.
	Service  string      `json:"service,omitempty"`
	Expected Expectation `json:"expected"`
	// Verdict is empty for an unjudged cell, which is not probed.
	Verdict Verdict `json:"verdict,omitempty"`
	Proof   Proof   `json:"proof,omitempty"`
	Millis  float64 `json:"millis,omitempty"`
	Drop    *Drop   `json:"drop,omitempty"`
	// Reason says why a cell is unjudged or inconclusive, or which policy decides a surprise.
	Reason string `json:"reason,omitempty"`
	// Rule is the rule that lets a surprise or an unjudged cell pass.
	Rule *Rule `json:"rule,omitempty"`
	// Passes is set for an unjudged cell that the policies let through, or that none can stop.
	Passes bool `json:"passes,omitempty"`
	// Limit is set for a cell that is unjudged though the contract does not leave it so, or that a live run could only compute.
	Limit Limit `json:"limit,omitempty"`
	// Known is the reason of the known issue that accepts it.
	Known string `json:"known,omitempty"`
}

// End is one side of a cell.
type End struct {
	// Party is the contract's name for it.
	Party string `json:"party"`
	// Name is NAMESPACE/POD, or the name of a node or host.
	Name string `json:"name"`
	Node string `json:"node,omitempty"`
}

// Drop is Cilium's report of a packet that it dropped.
type Drop struct {
	Node      string `json:"node"`
	Direction string `json:"direction"`
	Reason    string `json:"reason"`
}

// PortAndFamily reads like "8443/TCP" or "8443/TCP over IPv6".
func (c Cell) PortAndFamily() string { return over(c.Port, c.Family) }

func over(ports, family string) string {
	if family == "" {
		return ports
	}
	return ports + " over " + family
}

// Route reads like "shop/web -> Service shop/db 5432/TCP".
func (c Cell) Route() string {
	target := c.To.Name
	if c.Service != "" {
		target = "Service " + c.Service
	}
	return c.From.Name + " -> " + target + " " + c.PortAndFamily()
}

// Ending reads like "expected denied, got allowed in 2 ms".
func (c Cell) Ending() string {
	expected := map[Expectation]string{Open: "expected allowed, got", Closed: "expected denied, got", Unjudged: "not tried, so"}[c.Expected]
	text := expected + " " + string(c.Verdict)
	if c.Proof == Computed {
		return text + " (computed, not observed)"
	}
	text += fmt.Sprintf(" in %.0f ms", c.Millis)
	if c.Drop != nil {
		text += fmt.Sprintf(", by an %s drop on %s", c.Drop.Direction, c.Drop.Node)
	}
	return text
}

// Surprising reports whether a cell has a firm verdict that goes against its expectation.
func (c Cell) Surprising() bool {
	switch c.Expected {
	case Open:
		return c.Verdict == Denied || c.Verdict == NotListening
	case Closed:
		return c.Verdict == Allowed
	default:
		return false
	}
}

// Certificate is a certificate that was served or stored. It never holds a key.
type Certificate struct {
	// Source says where it was seen, such as a pod and port, or a Secret.
	Source      string    `json:"source"`
	DNSNames    []string  `json:"dnsNames,omitempty"`
	NotBefore   time.Time `json:"notBefore"`
	NotAfter    time.Time `json:"notAfter"`
	Fingerprint string    `json:"fingerprint"`
}

// Condition is a status condition as it was read.
type Condition struct {
	// Object is KIND/NAME.
	Object  string `json:"object"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Timing is how long the subject took to do something.
type Timing struct {
	What    string  `json:"what"`
	Seconds float64 `json:"seconds"`
}
