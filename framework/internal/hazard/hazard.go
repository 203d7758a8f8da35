// Package hazard finds common mistakes in any namespace of a cluster or a dump: in policies, in the chain from the
// API server to a webhook or from a monitor to its pods, in the way from a pod to DNS and the API server, and in conditions.
// It needs no contract.
package hazard

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Check looks for one hazard.
type Check struct {
	ID, Title string
	// Find returns a finding for each case. It is silent on what a dump lacks the
	// objects for, and returns a *kube.NotCollectedError if that left nothing to check.
	// Findings may come with an error, if there may be more.
	Find func(ctx context.Context, reader client.Reader, now time.Time) ([]result.Finding, error)
}

// Checks returns every check, in order of ID. They share what they have read of a dump, so they run one at a time.
func Checks(asked func() inventory.Asked) []Check {
	var read *inventory.Inventory
	check := func(id, title string, looks ...func(context.Context, *survey)) Check {
		return Check{id, title, func(ctx context.Context, reader client.Reader, now time.Time) (_ []result.Finding, err error) {
			if read == nil || read.Dump == nil || reader != client.Reader(read.Dump) {
				if read, err = inventory.New(ctx, reader, asked()); err != nil {
					return nil, err
				}
			}
			s := &survey{Inventory: read, now: now, said: map[string]bool{}}
			for _, look := range looks {
				look(ctx, s)
			}
			return s.result()
		}}
	}
	return []Check{
		check("G-ADV-1", "every named port of a policy is declared by a pod", eachPolicy(undeclaredPorts)),
		check("G-ADV-2", "rules name the pod's port, not the Service's", eachPolicy(servicePorts)),
		check("G-ADV-3", "DNS is allowed over TCP wherever it is over UDP", eachPolicy(udpOnlyDNS)),
		check("G-ADV-4", "no selector is aimed at host-networked pods", eachPolicy(hostNetworkSelectors)),
		check("G-ADV-5", "every caBundle is set, in date and for its Service", eachServer(badBundles, badInjection), badUnusedBundles),
		check("G-ADV-6", "every webhook and APIService leads to pods that serve its port", eachServer(brokenRoute)),
		check("G-ADV-7", "policies admit the API server to every webhook and APIService", eachServer(blockedCalls)),
		check("G-ADV-8", "every serving certificate is in date, for its Service, and matches its key",
			eachServer(unfitCertificates), badSecrets, badRenewals),
		check("G-ADV-9", "isolated pods reach the DNS pods on their real port", blockedDNS),
		check("G-ADV-10", "isolated pods that use the API server reach it on its real port", blockedAPIServer),
		check("G-ADV-11", "every selector matches something", eachPolicy(emptySubjects, emptyPeers), emptyCiliumSubjects, emptyServices),
		check("G-ADV-12", "every rule has an effect",
			eachPolicy(unlistedDirections, overriddenRules, voidExceptions, serviceBlocks, outerServiceBlocks)),
		check("G-ADV-13", "conditions are current and unambiguous, and report no outage", badConditions),
		check("G-ADV-14", "every monitor leads to a port that Prometheus can reach and verify", brokenScrapes),
		check("G-ADV-15", "no webhook keeps its own pods from starting", eachServer(gatedPods)),
		check("G-ADV-16", "a connection that one end is set up for is allowed at the other", oneSidedRules),
	}
}
