package result

// Limit is a stated reason for which a kind of run leaves something out. What is left out for no such reason is inconclusive.
type Limit string

// The limits. Each reads after a count, as in "3 skipped: the dump lacks what it reads".
const (
	NeedsCluster    Limit = "an audit has no live cluster"
	NotCollected    Limit = "the dump lacks what it reads"
	NeedsOwnCluster Limit = "it needs a cluster that wireproof created"
	NeedsConsent    Limit = "on an existing cluster it needs --disruptive"
	OutOfReach      Limit = "it needs more than --namespaces allows"
	NotInstalled    Limit = "its operator is not installed, and was not asked for"
	NotApplicable   Limit = "it does not apply to this cluster or subject"
	Accepted        Limit = "a known issue accepts that it is inconclusive"
	NoRecord        Limit = "the network plugin keeps no whole record of the calls that it turns away"
	// NotReached is only in a run that something else has already made inconclusive.
	NotReached Limit = "the run ended before its turn"
	// Unrecorded is for the skips of a version 1 report, which gave no limits.
	Unrecorded Limit = "the report does not say why"

	// These are of single cells.
	BeyondPolicy Limit = "no policy can stop this traffic"
	NoListener   Limit = "nothing listens on the port, and no canary may"
	PeersPolicy  Limit = "the peer's own policy stops it, and the subject's policies are as expected"
	NoPacket     Limit = "no packet can try it: it is SCTP, or its peer is on the host network or at an address that is not the run's"
	NoPod        Limit = "its pod does not run: it has ended, or is yet to be made from its template"
	DNSProxy     Limit = "Cilium's DNS proxy accepts this connection whether or not the target would"
	AbsentParty  Limit = "this cluster or dump has no such party"
)
