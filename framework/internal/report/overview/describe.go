package overview

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// NotObserved marks all that comes from reading policies.
const NotObserved = "computed, not observed"

// DescribeSubject keeps a pass by the reference operator from being read as a pass by anyone else's.
func DescribeSubject(subject result.Subject) string {
	image, _, _ := strings.Cut(subject.Image, "@")
	digest := prose.Clip(subject.Digest, len("sha256:")+12)
	switch subject.Name {
	case "reference":
		return "wireproof's own reference operator"
	case "installed":
		return prose.Join(" ", "the operator found on the cluster", image, digest)
	case "dump":
		return "as the files describe it"
	default:
		return prose.Join(" ", "installed from", cmp.Or(image, subject.Name), digest)
	}
}

var proofWords = map[result.Proof]string{
	result.Answer:           "by an answer",
	result.Reset:            "by the target's own reset",
	result.PeersDrop:        "by a drop at the peer's end",
	result.PolicyDrop:       "by a policy drop",
	result.Reject:           "by a reject",
	result.ConfirmedTimeout: "by a confirmed timeout",
	result.Computed:         NotObserved,
}

// DescribeProof reads after a verdict or a count.
func DescribeProof(proof result.Proof) string {
	return cmp.Or(proofWords[proof], string(proof), "with no proof recorded")
}

// DescribeLocation reads FILE:LINE, as editors and terminals take it.
func DescribeLocation(location result.Location) string {
	if location.Line == 0 {
		return location.File
	}
	return fmt.Sprintf("%s:%d", location.File, location.Line)
}

// DescribeTraffic reads like "every port, from any pod, to manager".
func DescribeTraffic(opening result.Opening) string {
	from, to := opening.Peers, opening.Party
	if opening.Direction == Egress {
		from, to = to, from
	}
	return fmt.Sprintf("%s, from %s, to %s", opening.PortsAndFamily(), from, to)
}

// Briefly takes the rule's own words for an opening's peers or ports where they are shorter. What is left of a wide
// rule, once the contract is subtracted, can take lines to describe.
func Briefly(opening result.Opening) result.Opening {
	shorter := func(part, whole string) string {
		if whole != "" && len(whole) < len(part) {
			return whole
		}
		return part
	}
	opening.Peers, opening.Ports = shorter(opening.Peers, opening.Whole.Peers), shorter(opening.Ports, opening.Whole.Ports)
	return OfAnyReplica(opening)
}

// OfAnyReplica words an opening without the name of its pod's node, so that all replicas have the same.
func OfAnyReplica(opening result.Opening) result.Opening {
	if opening.PeersAnywhere == "" {
		return opening
	}
	peers := strings.ReplaceAll(opening.PeersAnywhere, "*", "the pod's own")
	if opening.Peers == opening.Whole.Peers {
		opening.Peers = peers
	}
	opening.Whole.Peers = peers
	return opening
}

// The directions of an opening.
const (
	Ingress = "ingress"
	Egress  = "egress"
)

// DescribeRule says what lets an opening pass.
func DescribeRule(opening result.Opening) string {
	if opening.Rule == nil {
		return "no policy isolates it for " + opening.Direction
	}
	return "allowed by " + opening.Rule.String()
}

func describeOpening(opening result.Opening) string {
	text := DescribeRule(opening) + ": " + DescribeTraffic(Briefly(opening)) + prose.Prefixed("\n  in ", opening.Pod)
	if opening.Standing == result.Undecided {
		return text + prose.Prefixed("\n  ", opening.Reason)
	}
	if opening.Proof == result.Computed {
		text += "\n  " + NotObserved + prose.Prefixed(": ", opening.Reason)
	}
	return text
}

// describeCells gives the first in full, and counts the rest.
func describeCells(cells []result.Cell) string {
	more := ""
	if len(cells) > 1 {
		more = ", and " + prose.Counted(len(cells)-1, "more connection")
	}
	return cells[0].Route() + more + "\n" + cells[0].Ending()
}
