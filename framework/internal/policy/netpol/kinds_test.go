package netpol

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/internal/result"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// Each starts an object that is named p, and is in shop if it is in any namespace.
const (
	np       = `apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, `
	cnp      = `apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, `
	ccnp     = `apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy, `
	anp      = `apiVersion: policy.networking.k8s.io/v1alpha1, kind: AdminNetworkPolicy, `
	banp     = `apiVersion: policy.networking.k8s.io/v1alpha1, kind: BaselineAdminNetworkPolicy, `
	kcnp     = `apiVersion: policy.networking.k8s.io/v1alpha2, kind: ClusterNetworkPolicy, `
	calico   = `apiVersion: projectcalico.org/v3, kind: NetworkPolicy, `
	everyPod = `subject: {namespaces: {}}, `
)

func objectsOf(t testing.TB, texts ...string) (objects []client.Object) {
	t.Helper()
	for i, text := range texts {
		var u unstructured.Unstructured
		NewWithT(t).Expect(yaml.Unmarshal([]byte("{"+text+"}"), &u)).To(Succeed())
		if u.GetName() == "" {
			u.SetName(string(rune('p' + i)))
			u.SetNamespace("shop")
		}
		objects = append(objects, &u)
	}
	return objects
}

func ciliumEgress(rule string) string {
	return cnp + `spec: {endpointSelector: {}, egress: [{` + rule + `}]}`
}

func adminEgress(rule string) string {
	return anp + `spec: {priority: 1, ` + everyPod + `egress: [{` + rule + `}]}`
}

func TestWhatIsNotUnderstoodIsUnread(t *testing.T) {
	var terms []string
	for i := range maxTerms + 1 {
		terms = append(terms, fmt.Sprintf("k%d: a", i))
	}
	for text, cause := range map[string]string{
		np + `spec: {ingres: []}`:                                                            `unknown field "spec.ingres"`,
		np + `spec: {}, ingress: [{}]`:                                                       `unknown field "ingress"`,
		np + `spec: {Ingress: [{}]}`:                                                         `unknown field "spec.Ingress"`,
		np + `spec: {ingress: [{from: [{}]}]}`:                                               "neither a selector nor an ipBlock",
		np + `spec: {ingress: [{ports: [{port: 0}]}]}`:                                       "port 0 is not between",
		np + `spec: {ingress: [{ports: [{port: 9, endPort: 8}]}]}`:                           "before its start",
		np + `spec: {ingress: [{ports: [{port: web, endPort: 8}]}]}`:                         "endPort needs",
		np + `spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/9]}}]}]}`: "not within",
		np + `spec: {egress: [{to: [{ipBlock: {cidr: x-ipv4-0000000003-x/16}}]}]}`:           "obfuscated",
		np + `spec: {podSelector: {matchLabels: {` + strings.Join(terms, ", ") + `}}}`:       "more than 100 terms",
		`apiVersion: networking.k8s.io/v2, kind: NetworkPolicy, spec: {}`:                    `its version is "v2"`,
		np + `metadata: {name: p}, spec: {}`:                                                 "no namespace",

		ciliumEgress(`toFQDNs: [{matchName: "*.test"}]`):                                                 "not a valid name",
		ciliumEgress(`toFQDNs: [{matchName: a.test, matchPattern: a.test}]`):                             "cannot be combined",
		ciliumEgress(`toFQDNs: [{matchName: a.test}], toEntities: [world]`):                              "cannot be combined",
		cnp + `spec: {endpointSelector: {}, egressDeny: [{toFQDNs: [{matchName: a.test}]}]}`:             `unknown field "toFQDNs"`,
		ciliumEgress(`toServices: [{}], toPorts: [{ports: [{port: "1"}]}]`):                              "toServices",
		ciliumEgress(`toGroups: [{}]`):                                                                   "toGroups",
		ciliumEgress(`toNodes: [{}]`):                                                                    "toNodes",
		ciliumEgress(`toRequires: [{}]`):                                                                 "toRequires",
		ciliumEgress(`icmps: [{fields: [{type: 8}]}]`):                                                   "icmps",
		ciliumEgress(`toCIDRSet: [{cidrGroupRef: office}]`):                                              "cidrGroupRef",
		ciliumEgress(`toEntities: [ingress]`):                                                            "the entity ingress",
		ciliumEgress(`toEntities: [world-ipv4]`):                                                         "dual-stack",
		ciliumEgress(`toEntities: [wrld]`):                                                               `no entity "wrld"`,
		ciliumEgress(`toEndpoints: [{matchLabels: {"reserved:host": ""}}]`):                              "reserved:host",
		ciliumEgress(`toEndpoints: [{matchLabels: {"node:k": a}}]`):                                      `source "node"`,
		ciliumEgress(`toEndpoints: [{matchLabels: {io.cilium.k8s.policy.cluster: a}}]`):                  "cluster's name",
		ciliumEgress(`toEndpoints: [{k: a}]`):                                                            "unknown field",
		ciliumEgress(`fromEndpoints: [{}]`):                                                              `unknown field "fromEndpoints"`,
		ciliumEgress(`toEndpoints: [{}], toEntities: [all]`):                                             "cannot be combined",
		ciliumEgress(`toPorts: [{ports: [{port: 80}]}]`):                                                 "cannot unmarshal number",
		ciliumEgress(`toPorts: [{ports: [{port: "0", protocol: GRE}]}]`):                                 `"GRE"`,
		ciliumEgress(`toPorts: [{ports: [{port: web, endPort: 90}]}]`):                                   "has an endPort",
		ciliumEgress(``) + `, status: {conditions: [{type: Valid, status: "False", message: because}]}`:  "Cilium rejects it: because",
		cnp + `spec: {endpointSelector: {}, ingressDeny: [{fromEntities: [kube-apiserver]}]}`:            "in tunnel mode",
		cnp + `spec: {endpointSelector: {}}`:                                                             "no rule",
		cnp + `spec: {nodeSelector: {}, egress: [{}]}`:                                                   "only a clusterwide",
		cnp + `specs: [{endpointSelector: {}, egress: [{}]}, {endpointSelector: {matchLabels: {a: b}}}]`: "spec 1, Cilium rejects",

		adminEgress(`action: Allow, to: [{domainNames: [a.test]}]`):        "domainNames",
		adminEgress(`action: Accept, to: [{namespaces: {}}]`):              `no action "Accept"`,
		adminEgress(`action: Deny, to: [{namespaces: {}, nodes: {}}]`):     "exactly one",
		adminEgress(`action: Deny, to: [{namespaces: {sameLabels: [a]}}]`): "unknown field",
		adminEgress(`action: Deny, to: []`):                                "no peer",
		adminEgress(`action: Deny, to: [{nodes: {}}], protocols: [{}]`):    "not protocols",
		anp + `spec: {` + everyPod + `}`:                                   "needs a priority",
		banp + `spec: {` + everyPod + `}`:                                  "named default",
		kcnp + `spec: {priority: 1, tier: admin, ` + everyPod + `}`:        `tier "admin"`,
		calico + `spec: {}`: "NetworkPolicy.projectcalico.org shop/p is not evaluated",
		`apiVersion: k8s.ovn.org/v1, kind: EgressFirewall`:                       "does not read this kind",
		`apiVersion: example.test/v1, kind: HomemadeNetworkPolicy, spec: {a: b}`: "does not read this kind",
	} {
		policies := Of(AsDocumented, objectsOf(t, text)...)
		_, unread := policies.Openings(web)
		if len(unread) != 1 || !strings.Contains(unread[0].String(), cause) {
			t.Errorf("%.200s: got %v, want %q", text, unread, cause)
		}
		if decision := policies.Decide(web, db, 80, corev1.ProtocolTCP); len(decision.Unread) != 1 {
			t.Errorf("%.200s: the decision has %v", text, decision.Unread)
		}
	}
}

func TestAPolicyIsUnreadOnlyWhereItCouldMatter(t *testing.T) {
	g := NewWithT(t)
	policies := Of(Cilium, objectsOf(t,
		cnp+`spec: {endpointSelector: {matchLabels: {app: web}}, egress: [{toFQDNs: [{}]}, {toEndpoints: [{}]}]}`,
		ccnp+`spec: {nodeSelector: {}, ingress: [{icmps: [{}]}]}`,
		ccnp+`spec: {endpointSelector: {matchLabels: {"reserved:health": ""}}, ingress: [{icmps: [{}]}]}`,
		calico+`metadata: {name: c, namespace: elsewhere}`,
		`apiVersion: v1, kind: ConfigMap`)...)
	_, unread := policies.Openings(db)
	g.Expect(unread).To(BeEmpty())
	g.Expect(policies.Decide(db, web, 80, corev1.ProtocolTCP).Unread).To(BeEmpty())
	decision := policies.Decide(web, db, 80, corev1.ProtocolTCP)
	g.Expect(decision.String()).To(Equal("allowed by CiliumNetworkPolicy p, egress rule 1, peer 0"))
	g.Expect(decision.Unread).To(HaveLen(1))
}

func TestEqualPrioritiesAreUnreadWhereTheyConflict(t *testing.T) {
	g := NewWithT(t)
	allows := adminEgress(`action: Allow, to: [{namespaces: {}}], ports: [{portNumber: {protocol: TCP, port: 80}}]`)
	policies := Of(AsDocumented, objectsOf(t, allows, adminEgress(`action: Deny, to: [{namespaces: {}}]`))...)
	_, unread := policies.Openings(web)
	g.Expect(unread).To(ConsistOf(HaveField("Cause", ContainSubstring("same priority as p"))))
	g.Expect(policies.Decide(web, db, 80, corev1.ProtocolTCP).Unread).To(HaveLen(1))
	g.Expect(policies.Decide(web, db, 81, corev1.ProtocolTCP).Unread).To(BeEmpty())
	_, unread = Of(AsDocumented, objectsOf(t, allows, adminEgress(`action: Deny, to: [{nodes: {}}]`))...).Openings(web)
	g.Expect(unread).To(BeEmpty())
}

func TestPluginsDiffer(t *testing.T) {
	node := Endpoint{Name: "node", External: true, Node: true, IP: outside.IP}
	hashed := web
	hashed.Labels = map[string]string{"pod-template-hash": "a"}
	for _, tc := range []struct {
		text string
		from Endpoint
		// allowed is in the order of Plugins.
		allowed [3]bool
	}{
		{np + `spec: {ingress: [{from: [{ipBlock: {cidr: 0.0.0.0/0}}]}]}`, node, [3]bool{true, false, true}},
		{np + `spec: {ingress: [{from: [{ipBlock: {cidr: 0.0.0.0/0}}]}]}`, scraper, [3]bool{true, false, true}},
		{np + `spec: {ingress: [{from: [{ipBlock: {cidr: 0.0.0.0/0}}]}]}`, Endpoint{External: true}, [3]bool{true, true, true}},
		{np + `spec: {policyTypes: [Egress], egress: [{}], ingress: [{ports: [{port: 1}]}]}`, web, [3]bool{true, false, true}},
		{np + `spec: {ingress: [{ports: [{port: other}]}]}`, web, [3]bool{false, false, true}},
		{np + `spec: {ingress: [{ports: [{port: other}, {port: 81}]}]}`, web, [3]bool{}},
		{np + `spec: {ingress: [{ports: [{port: other}, {port: 81, protocol: UDP}]}]}`, web, [3]bool{false, false, true}},
		{np + `spec: {ingress: [{from: [{namespaceSelector: {}, podSelector: {}}]}]}`, node, [3]bool{}},
		{np + `spec: {ingress: [{from: [{namespaceSelector: {}}]}]}`, node, [3]bool{false, false, true}},
		{np + `spec: {ingress: [{from: [{namespaceSelector: {matchLabels: {policy-group.network.openshift.io/host-network: ""}}}]}]}`, agent, [3]bool{false, false, true}},
		{np + `spec: {ingress: [{from: [{podSelector: {matchLabels: {pod-template-hash: a}}}]}]}`, hashed, [3]bool{true, false, true}},
		{adminEgress(`action: Deny, to: [{namespaces: {}}]`), web, [3]bool{false, true, false}},
		{np + `spec: {ingress: [{ports: [{protocol: TCP}, {port: 81}]}]}`, web, [3]bool{true, true, false}},
		{np + `spec: {ingress: [{from: [{namespaceSelector: {}, podSelector: {}}]}]}`, agent, [3]bool{false, false, true}},
		{ciliumEgress(``), web, [3]bool{false, false, true}},
	} {
		for i, plugin := range Plugins()[:len(tc.allowed)] {
			if got := Of(plugin, objectsOf(t, tc.text)...).Decide(tc.from, db, 80, corev1.ProtocolTCP); got.Allowed != tc.allowed[i] {
				t.Errorf("%s from %s, by %s: %s", tc.text, tc.from, plugin.Name, got)
			}
		}
	}
}

func TestNotesSayWhatWasAssumed(t *testing.T) {
	node := Endpoint{Name: "node", External: true, Node: true}
	for _, tc := range []struct {
		plugin     Plugin
		text, note string
		to         Endpoint
	}{
		{AsDocumented, np + `spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}`, "the address of node is not known, so p, egress rule 0, peer 0 is taken not to match", node},
		{AsDocumented, adminEgress(`action: Deny, to: [{networks: [0.0.0.0/0]}]`), "the address of shop/db is not known", db},
		{AsDocumented, adminEgress(`action: Deny, to: [{nodes: {matchLabels: {a: b}}}]`), "is labelled is not known", node},
		{Cilium, ciliumEgress(`toEntities: [host]`), "the node of shop/web is not known", node},
		{OVNKubernetes, np + `spec: {egress: [{ports: [{port: sql}]}]}`, "does not resolve the port name sql", node},
	} {
		notes := Of(tc.plugin, objectsOf(t, tc.text)...).Decide(web, tc.to, 80, corev1.ProtocolTCP).Notes
		NewWithT(t).Expect(notes).To(ConsistOf(ContainSubstring(tc.note)), tc.text)
	}
	node.APIServer = true
	decision := Of(Cilium, objectsOf(t, cnp+`spec: {endpointSelector: {}, ingress: [{fromEntities: [kube-apiserver]}]}`)...).Decide(node, web, 80, corev1.ProtocolTCP)
	NewWithT(t).Expect(decision).To(And(HaveField("Allowed", true), HaveField("Notes", ConsistOf(ContainSubstring("in tunnel mode")))))
}

// lister stands in for a cluster that serves the kinds of its objects, and fails as it is told for other kinds.
type lister struct {
	client.Reader
	objects  []client.Object
	failures map[string]error
	withheld []Unread
}

func (l lister) UnreadPolicies() []Unread { return l.withheld }

func (l lister) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	gvk, namespace := list.GetObjectKind().GroupVersionKind(), (&client.ListOptions{}).ApplyOptions(options).Namespace
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	err, told := l.failures[gvk.GroupKind().String()]
	if !told {
		err = &meta.NoKindMatchError{}
	}
	for _, object := range l.objects {
		if object.GetObjectKind().GroupVersionKind() != gvk {
			continue
		}
		if err = nil; namespace == "" || namespace == object.GetNamespace() {
			items := &list.(*unstructured.UnstructuredList).Items
			*items = append(*items, *object.(*unstructured.Unstructured))
		}
	}
	return err
}

func TestRead(t *testing.T) {
	g, missing := NewWithT(t), &kube.NotCollectedError{Kind: "NetworkPolicy"}
	cluster := lister{
		objects: objectsOf(t, np+`spec: {}`, np+`metadata: {name: o, namespace: ops}, spec: {}`,
			kcnp+`spec: {tier: Admin, priority: 1, `+everyPod+`egress: [{action: Deny, to: [{namespaces: {}}]}]}`),
		failures: map[string]error{
			"CiliumNetworkPolicy.cilium.io":               apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no")),
			"AdminNetworkPolicy.policy.networking.k8s.io": missing,
		},
		withheld: []Unread{{result.Object{Kind: "NetworkPolicy", Namespace: "shop", Name: "w"}, "a repeated field"}},
	}
	policies, err := Read(t.Context(), cluster, AsDocumented, "shop", "shop")
	g.Expect(err).NotTo(HaveOccurred())
	decision := policies.Decide(web, db, 80, corev1.ProtocolTCP)
	g.Expect(decision.String()).To(HavePrefix("denied on egress by ClusterNetworkPolicy r, egress rule 0, peer 0; and on ingress: shop/db is isolated by p,"))
	g.Expect(decision.Unread).To(ConsistOf(HaveField("Cause", "listing this kind is forbidden"), HaveField("Cause", "a repeated field")))
	g.Expect(policies.Decide(outside, scraper, 80, corev1.ProtocolTCP)).To(And(HaveField("Allowed", true), HaveField("Unread", BeEmpty())))

	cluster.failures["EgressFirewall.k8s.ovn.org"] = context.DeadlineExceeded
	g.Expect(Read(t.Context(), cluster, AsDocumented)).Error().To(MatchError(context.DeadlineExceeded))

	policies, err = Read(t.Context(), lister{objects: cluster.objects[2:], failures: map[string]error{"NetworkPolicy.networking.k8s.io": missing}}, AsDocumented)
	g.Expect(err).To(MatchError(missing))
	g.Expect(policies.Decide(web, db, 80, corev1.ProtocolTCP).Allowed).To(BeFalse())
}

func TestAPluginIsFoundAsUsersTypeIt(t *testing.T) {
	g := NewWithT(t)
	for typed, want := range map[string]Plugin{"cilium": Cilium, "Cilium": Cilium, "OVNKubernetes": OVNKubernetes} {
		g.Expect(ParsePlugin(typed)).To(Equal(want))
	}
	g.Expect(ParsePlugin("weave")).Error().To(MatchError(HavePrefix(`"weave" is not documented, cilium, ovn-kubernetes, `)))
}

func TestToCiliumAnAPIServerOutsideTheClusterIsAlsoWorld(t *testing.T) {
	server := Endpoint{Name: "api", External: true, APIServer: true}.WithAddresses("192.0.2.10")
	for rule, want := range map[string]bool{
		`toEntities: [kube-apiserver]`:    true,
		`toEntities: [cluster]`:           true,
		`toEntities: [world]`:             true,
		`toCIDR: [192.0.2.10/32]`:         true,
		`toCIDR: [192.0.2.11/32]`:         false,
		`toEntities: [host, remote-node]`: false,
	} {
		decision := Of(Cilium, objectsOf(t, ciliumEgress(rule))...).Decide(web, server, 443, corev1.ProtocolTCP)
		NewWithT(t).Expect(decision.Allowed).To(Equal(want), rule)
	}
}
