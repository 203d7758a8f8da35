package maas

import (
	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// ruleSpecs follow the two lists of rules from Config to the wire.
func ruleSpecs() {
	labels := changesConfig("traffic", "required")

	It("M-NET-2 opens only what the replacement rules list", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startRestricted(ctx)
		awaitSeen(ctx)
		staysAsExpected(ctx, "DNS and the API server are not added back",
			traffic.From(api).To(dns, controlPlane).On(udp(5353), tcp(6443)).OpenOnly())

		configure(ctx, settings{replacementRules: rules{toDNS, toAPIServer, toReplica}})
		reachesOnly(ctx, "replacement rules for DNS, the API server and the replica", dnsPath, apiPath, replicaPath)
	})

	It("M-NET-3 opens just what additional rules list on a restricted base", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startRestricted(ctx)
		configure(ctx, settings{replacementRules: rules{toDatabase}, additionalRules: rules{toReplica, toDNS}})
		reachesOnly(ctx, "additional rules for the replica and DNS", databasePath, replicaPath, dnsPath)
		suite.Hold(policyMeets(endsWith(toReplica, toDNS))(ctx))
	})

	It("M-NET-3 appends port-only and peer-only rules to the default base", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		configure(ctx, settings{additionalRules: rules{portOnly, peerOnly, toDatabase}})
		suite.Await(ctx, "the additional rules come last", suite.Reconciled, policyMeets(endsWith(portOnly, peerOnly, toDatabase)))
		staysAsExpected(ctx, "what no additional rule lists stays open", opened(path(wrongLabel, tcp(5431))))
		stillReachesOnly(ctx, "additional rules on the default base", everything)
	})

	It("M-NET-4 keeps pod and namespace selectors, together and apart", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		configure(ctx, settings{replacementRules: rules{
			{To: postgresPods, Ports: numbered(tcp(5432))},
			{To: peers{{NamespaceSelector: inDatabaseNamespace}}, Ports: numbered(tcp(5433))},
			{To: peers{{NamespaceSelector: &metav1.LabelSelector{}, PodSelector: matching("role", "primary")}}, Ports: numbered(tcp(5434))},
			{To: peers{{PodSelector: &metav1.LabelSelector{}}, replicaPods[0]}, Ports: numbered(tcp(5435))},
		}})
		reachesOnly(ctx, "rules with selectors",
			path(database, tcp(5432), tcp(5433), tcp(5434)),
			path(replica, tcp(5432), tcp(5433), tcp(5435)),
			path(wrongLabel, tcp(5433)),
			path(wrongNamespace, tcp(5434)),
			path(neighbour, tcp(5435)))
	})

	It("M-NET-4 keeps matchExpressions", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		namespace := expression(corev1.LabelMetadataName, metav1.LabelSelectorOpIn, databaseNamespace)
		opening := func(port int32, pods *metav1.LabelSelector) rule {
			return rule{To: peers{{NamespaceSelector: namespace, PodSelector: pods}}, Ports: numbered(tcp(port))}
		}
		configure(ctx, settings{replacementRules: rules{
			opening(5432, expression("role", metav1.LabelSelectorOpIn, "primary", "standby")),
			opening(5433, expression("role", metav1.LabelSelectorOpNotIn, "primary")),
			opening(5434, expression("role", metav1.LabelSelectorOpExists)),
			opening(5435, expression("role", metav1.LabelSelectorOpDoesNotExist)),
		}})
		reachesOnly(ctx, "rules with matchExpressions",
			path(database, tcp(5432), tcp(5434)),
			path(replica, tcp(5433), tcp(5434)),
			path(wrongLabel, tcp(5433), tcp(5435)))
	})

	It("M-NET-4 keeps named ports", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		configure(ctx, settings{replacementRules: rules{
			{To: postgresPods, Ports: ports{portNamed("postgres", corev1.ProtocolTCP), portNamed("statistics", corev1.ProtocolUDP)}},
		}})
		// The replica is selected too, and has other names for the same numbers.
		reachesOnly(ctx, "a rule with named ports", path(database, tcp(5432), udp(5433)))
	})

	It("M-NET-4 keeps endPort and UDP", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		configure(ctx, settings{replacementRules: rules{
			{To: primaryPods, Ports: ports{tcpRange(5432, 5434)}},
			{To: replicaPods, Ports: numbered(udp(5432))},
		}})
		reachesOnly(ctx, "rules with a port range and UDP", path(database, tcp(5432), tcp(5433), tcp(5434)), path(replica, udp(5432)))
	})

	It("M-NET-4 keeps an ipBlock with its exceptions", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		host, sibling, network := around(traffic.Members(ctx, outside)[0].AtEach(tcp(443))...)
		startFromDefault(ctx)
		configure(ctx, settings{replacementRules: rules{
			{To: block(network, host), Ports: numbered(tcp(5432))},
			{To: block(host), Ports: numbered(tcp(5435))},
		}})
		reachesOnly(ctx, "an ipBlock with the outside host under except", path(outside, tcp(5435)))

		configure(ctx, settings{replacementRules: rules{
			{To: block(network), Ports: numbered(tcp(5432))},
			{To: block(network, sibling), Ports: numbered(tcp(5433))},
			{To: block(sibling), Ports: numbered(tcp(5434))},
		}})
		reachesOnly(ctx, "ipBlocks around the outside host", path(outside, tcp(5432), tcp(5433)))
	})

	It("M-NET-7 restores the default when the replacement rules are cleared", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		for _, cleared := range []settings{{}, {replacementRules: rules{}}} {
			configure(ctx, settings{replacementRules: rules{toDatabase}})
			reachesOnly(ctx, "a replacement rule for the database", databasePath)
			configure(ctx, cleared)
			reachesOnly(ctx, "clearing the replacement rules with "+cleared.String(), everything)
			suite.Hold(egressPolicy().exists(ctx))
		}
	})

	It("M-NET-7 never piles up additional rules on a restricted base", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startRestricted(ctx)
		configure(ctx, settings{replacementRules: rules{toDatabase}, additionalRules: rules{toReplica}})
		reachesOnly(ctx, "an additional rule for the replica", databasePath, replicaPath)
		configure(ctx, settings{replacementRules: rules{toDatabase}, additionalRules: rules{toDNS}})
		reachesOnly(ctx, "swapping it for one for DNS", databasePath, dnsPath)
		configure(ctx, settings{replacementRules: rules{toDatabase}})
		reachesOnly(ctx, "clearing the additional rules", databasePath)
	})

	It("M-NET-7 never piles up additional rules on the default base", labels, suite.Needs(suite.ACluster), func(ctx SpecContext) {
		startFromDefault(ctx)
		for _, step := range []struct {
			what  string
			spec  settings
			check suite.Check
		}{
			{"an additional rule is there once", settings{additionalRules: rules{toReplica}}, policyMeets(holds(1, toReplica))},
			{"it is there once beside a second", settings{additionalRules: rules{toReplica, toDatabase}},
				suite.All(policyMeets(holds(1, toReplica)), policyMeets(holds(1, toDatabase)))},
			{"both are gone once cleared", settings{}, suite.All(policyMeets(holds(0, toReplica)), policyMeets(holds(0, toDatabase)))},
		} {
			configure(ctx, step.spec)
			suite.Await(ctx, step.what, suite.Reconciled, step.check)
			stillReachesOnly(ctx, "a change of the additional rules", everything)
		}
	})
}
