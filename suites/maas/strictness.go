package maas

import (
	"context"

	. "github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// badRule is one that admission takes and the controller must not apply.
type badRule struct {
	what      string
	rule      rule
	wouldOpen contract.Path
}

func strictnessSpecs() {
	It("M-NET-5 applies no restricted rule that lacks peers or ports, but for the API rule",
		changesConfig("traffic", "required"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			startRestricted(ctx)
			for _, bad := range []badRule{
				{"with no peers", portOnly, path(wrongLabel, tcp(5434))},
				{"with no ports", peerOnly, path(replica, tcp(5431))},
			} {
				staysUnapplied(ctx, "a replacement rule", bad, settings{replacementRules: rules{toDatabase, bad.rule}})
				staysUnapplied(ctx, "an additional rule", bad, settings{replacementRules: rules{toDatabase}, additionalRules: rules{bad.rule}})
			}
			configure(ctx, settings{replacementRules: rules{toDatabase, toAPIServer}})
			reachesOnly(ctx, "the port-only API rule", databasePath, apiPath)
		})

	It("M-NET-5 takes only TCP 443 and 6443 as the API rule, and keeps the last good policy",
		changesConfig("traffic", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			startRestricted(ctx)
			apiServer := path(controlPlane, tcp(6443))
			for _, bad := range []badRule{
				{"with no peers and 6443 alone", rule{Ports: numbered(tcp(6443))}, apiServer},
				{"with no peers and a third port", rule{Ports: numbered(tcp(443), tcp(6443), tcp(5434))}, apiServer},
				{"with no peers and 443 over UDP", rule{Ports: numbered(udp(443), tcp(6443))}, apiServer},
				{"with no peers and a range from 443", rule{Ports: append(numbered(tcp(6443)), tcpRange(443, 5434))}, apiServer},
			} {
				// The good rule beside it is a new one, so dropping just the bad rule shows too.
				staysUnapplied(ctx, "a replacement rule", bad, settings{replacementRules: rules{toReplica, bad.rule}})
				stillReachesOnly(ctx, "a rule "+bad.what+", which must leave the last good policy", databasePath)
			}
		})

	labels := append(changesConfig("conditions", "expected"), probesTraffic...)
	It("M-NET-5 turns Ready False while a rule is bad", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		tenants := borrowTenants(ctx)
		startRestricted(ctx)
		tenants.await(ctx, "Ready is True with good rules", configHas(ready, isTrue, ""))

		configure(ctx, settings{replacementRules: rules{toDatabase, peerOnly}})
		tenants.await(ctx, "Ready is False with a rule that has no ports", configHas(ready, isFalse, ""))
		stillReachesOnly(ctx, "a rule with no ports", databasePath)

		configure(ctx, settings{replacementRules: rules{toDatabase, toReplica}})
		reachesOnly(ctx, "the fixed rule", databasePath, replicaPath)
		tenants.await(ctx, "Ready is True once it is fixed", configHas(ready, isTrue, ""))
	})
}

func staysUnapplied(ctx context.Context, kind string, bad badRule, spec settings) {
	GinkgoHelper()
	configure(ctx, spec)
	awaitSeen(ctx)
	staysAsExpected(ctx, kind+" "+bad.what+" opens nothing", closed(bad.wouldOpen))
}
