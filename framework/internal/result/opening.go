package result

// Standing is what the contract says of an opening.
type Standing string

// The standings of an opening.
const (
	// Granted traffic is under the contract's "allow".
	Granted Standing = "allowed"
	// Tolerated traffic is under its "unjudged", or is traffic that no policy can stop.
	Tolerated Standing = "unjudged"
	// Excess is the remainder, and a failure.
	Excess Standing = "excess"
	// Undecided traffic may or may not be within the contract, which makes its spec inconclusive.
	Undecided Standing = "inconclusive"
)

// Opening is traffic that one rule lets into or out of a restricted party, with one standing.
type Opening struct {
	Party string `json:"party"`
	// Pod is set if it is not a replica of the party's own workload that has the opening, and says what has.
	Pod string `json:"pod,omitempty"`
	// Direction is "ingress" or "egress".
	Direction string `json:"direction"`
	// Peers and Ports describe the sets, as in "any pod of a namespace labelled team=payments" and "every port".
	Peers string `json:"peers"`
	Ports string `json:"ports"`
	// Family is set where a dual-stack party is open over just one.
	Family string `json:"family,omitempty"`
	// Whole is all that the rule opens, of which this is the part that has this standing.
	Whole Traffic `json:"whole,omitzero"`
	// PeersAnywhere is set if Whole.Peers names the pod's node. It has "*" there, and so is the same in every run.
	PeersAnywhere string `json:"peersAnywhere,omitempty"`
	// Rule is absent where no policy isolates the party.
	Rule     *Rule    `json:"rule,omitempty"`
	Standing Standing `json:"standing"`
	// Path is the contract's name for a granted or tolerated opening.
	Path string `json:"path,omitempty"`
	// Reason says why it is tolerated or undecided, or why an excess is only computed.
	Reason string `json:"reason,omitempty"`
	// Proof is Answer for an excess that a witness confirmed, and else Computed.
	Proof   Proof `json:"proof"`
	Witness *Cell `json:"witness,omitempty"`
	// Fix says how to close an excess.
	Fix string `json:"fix,omitempty"`
	// Known is the reason of the known issue that accepts it.
	Known string `json:"known,omitempty"`
}

// PortsAndFamily reads like "every port" or "every port over IPv6".
func (o Opening) PortsAndFamily() string { return over(o.Ports, o.Family) }

// Traffic describes a set of peers and a set of ports.
type Traffic struct {
	Peers string `json:"peers"`
	Ports string `json:"ports"`
}

// Rule is the place in a policy that decides some traffic.
type Rule struct {
	Policy Object `json:"policy"`
	// Place reads like "ingress rule 0, peer 1", and Field is the same place as a path: spec.ingress[0].from[1].
	Place string `json:"place,omitempty"`
	Field string `json:"field,omitempty"`
}

// BridgePolicy names the policy by which wireproof admits the API server where the subject's own policies may not.
const BridgePolicy = "wireproof-api-server-bridge"

func (r Rule) String() string {
	if r.Place == "" {
		return r.Policy.Name
	}
	return r.Policy.Name + ", " + r.Place
}
