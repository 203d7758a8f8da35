package hazard

import (
	"fmt"
	"strings"
	"testing"
)

const (
	toKiln = `{to: [{podSelector: {matchLabels: {app: kiln}}}], ports: [{port: 7000}]}`
	toDNS  = `{to: [{namespaceSelector: {}, podSelector: {matchLabels: {k8s-app: kube-dns}}}], ports: [{port: 53, protocol: UDP}, {port: 53}]}`
	toAPI  = `{ports: [{port: 6443}]}`

	pottery = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: pottery, name: wheel, labels: {team: clay}}, spec: {template: {metadata: {labels: {app: wheel}}, spec: {serviceAccountName: potter}}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: pottery, name: kiln}, spec: {replicas: 2, template: {metadata: {labels: {app: kiln}}}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: pottery, name: out}, spec: {podSelector: {matchLabels: {app: wheel}}, policyTypes: [Egress],
  egress: [` + toKiln + `, ` + toDNS + `, ` + toAPI + `]}}`

	coreDNS = `{apiVersion: v1, kind: Pod, metadata: {namespace: kube-system, name: dns, labels: {k8s-app: kube-dns}}, status: {podIP: 10.244.0.2}}
---
{apiVersion: v1, kind: Service, metadata: {namespace: kube-system, name: kube-dns}, spec: {clusterIP: 10.96.0.10, selector: {k8s-app: kube-dns}, ports: [{port: 53, protocol: UDP, targetPort: `
)

func TestTheWayToDNS(t *testing.T) {
	on53, on1053 := coreDNS+`53}]}}`, coreDNS+`1053}]}}`
	const everywhere = `{namespaceSelector: {}, podSelector: {matchLabels: {k8s-app: kube-dns}}}`
	expectOnly(t, pottery, []change{
		{"with its pods", "", "", nil, on53},
		{"no rule", "9", "NetworkPolicy pottery/out isolates Deployment pottery/wheel for egress and allows it some traffic, but no policy allows it DNS", []string{toDNS + ", ", ""}, ""},
		{"every port of another namespace", "9", "no policy allows it DNS", []string{toDNS, `{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shed}}}]}`}, ""},
		{"every port of kube-system", "", "", []string{toDNS, `{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]}`}, ""},
		{"TCP alone", "9", "only over TCP", []string{"{port: 53, protocol: UDP}, ", ""}, ""},
		{"its own namespace", "9", "only within its own namespace", []string{"namespaceSelector: {}, ", ""}, ""},
		{"another real port", "9", "listen on 1053", nil, on1053},
		{"OpenShift, unseen", "9", "listen on 5353", []string{everywhere, `{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}}`}, ""},
		{"the Service's address", "9 12", "10.96.0.10 is the address of Service kube-system/kube-dns", []string{everywhere, `{ipBlock: {cidr: 10.96.0.10/32}}`}, on53},
		{"a label of an unseen Namespace", "", "", []string{everywhere, `{namespaceSelector: {matchLabels: {name: kube-system}}}`}, on53},
		{"a label that it lacks", "9 11", "Namespace kube-system has no label name", []string{everywhere, `{namespaceSelector: {matchLabels: {name: kube-system}}}`}, on53 + "\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: kube-system}}"},
		{"closed at the DNS pods", "9", "NetworkPolicy kube-system/shut closes 53/UDP", nil, on53 + "\n---\n{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: kube-system, name: shut}}"},
		{"nothing at all", "", "", []string{toKiln + ", " + toDNS + ", " + toAPI, ""}, ""},
		{"only the API server", "", "", []string{toKiln + ", " + toDNS + ", ", ""}, ""},
		{"its own resolver", "", "", []string{toDNS + ", ", "", "serviceAccountName: potter", "dnsPolicy: None"}, ""},
	})
}

func TestTheWayToTheAPIServer(t *testing.T) {
	const binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: pottery, name: b}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: potter}]}`
	expectOnly(t, pottery+"\n---\n"+binding+`
---
{apiVersion: v1, kind: Service, metadata: {namespace: default, name: kubernetes}, spec: {clusterIP: 10.96.0.1, ports: [{port: 443, targetPort: 6443}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {namespace: default, name: kubernetes}, subsets: [{addresses: [{ip: 10.1.0.2}], ports: [{port: 6443}]}]}`, []change{
		{"no rule", "10", "opens no way from Deployment pottery/wheel to the API server", []string{", " + toAPI, ""}, ""},
		{"the Service's port", "10", "but the API server listens on 6443/TCP", []string{toAPI, `{ports: [{port: 443}]}`}, ""},
		{"the Service's address", "10 12", "Service default/kubernetes", []string{toAPI, `{to: [{ipBlock: {cidr: 10.96.0.1/32}}]}`, "name: potter}]", "name: other}]"}, ""},
		{"its own address", "", "", []string{toAPI, `{to: [{ipBlock: {cidr: 10.1.0.2/32}}]}`}, ""},
		{"only pods", "10", "opens no way", []string{toAPI, `{to: [{namespaceSelector: {}}], ports: [{port: 6443}]}`}, ""},
		{"no rights", "", "", []string{toAPI, `{ports: [{port: 443}]}`, "name: potter}]", "name: other}]"}, ""},
		{"only a security context", "", "", []string{", " + toAPI, "", "name: view", "name: 'system:openshift:scc:anyuid'"}, ""},
		{"no token", "", "", []string{", " + toAPI, ""}, `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: pottery, name: potter}, automountServiceAccountToken: false}`},
	})
}

func TestWhatMatchesNothingOrHasNoEffect(t *testing.T) {
	const subject, peer = "podSelector: {matchLabels: {app: wheel}}", "{podSelector: {matchLabels: {app: kiln}}}"
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pots.example.com}}`
	expectOnly(t, pottery, []change{
		{"no such pods", "11", "its podSelector app=glaze matches no pod or workload of pottery", []string{subject, "podSelector: {matchLabels: {app: glaze}}"}, ""},
		{"those that an operator makes", "", "", []string{subject, "podSelector: {matchLabels: {app: glaze}}"}, crd},
		{"a sibling of an operator's", "", "", []string{subject, "podSelector: {matchLabels: {app: whisk}}"}, crd},
		{"a slip beside an operator", "11", "has app=wheel", []string{subject, "podSelector: {matchLabels: {app: whel}}"}, crd},
		{"the workload's own labels", "11", "has those labels, but its pods do not", []string{subject, "podSelector: {matchLabels: {team: clay}}"}, ""},
		{"a controller's label", "", "", []string{peer, "{podSelector: {matchLabels: {statefulset.kubernetes.io/pod-name: kiln-1}}}"}, ""},
		{"a contradiction", "11", "contradicts itself", []string{peer, "{podSelector: {matchLabels: {app: kiln}, matchExpressions: [{key: app, operator: DoesNotExist}]}}"}, ""},
		{"no such peer", "11", "egress rule 0 peer 0 allows nothing", []string{peer, "{podSelector: {matchLabels: {app: shelf}}}"}, ""},
		{"a label to opt in with", "", "", []string{peer, "{podSelector: {matchLabels: {kiln-client: 'true'}}}"}, ""},
		{"a peer in another namespace", "11", "though it would match Pod shop/web", []string{peer, "{podSelector: {matchLabels: {app: web}}}"}, web},
		{"a misspelt namespace", "11", "Namespace pottery has", []string{peer, "{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: potery}}}"}, ""},
		{"a Service", "11", "Service pottery/s: its selector", nil, `{apiVersion: v1, kind: Service, metadata: {namespace: pottery, name: s}, spec: {selector: {app: shelf}}}`},
		{"Cilium's kind", "11", "CiliumNetworkPolicy pottery/c", nil, `{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {namespace: pottery, name: c}, spec: {endpointSelector: {matchLabels: {app: shelf}}, ingress: [{}]}}`},

		{"a direction that is left out", "12", "its egress rules have no effect", []string{"[Egress]", "[Ingress]"}, ""},
		{"an empty list", "12 16", "denies nothing", nil, `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: pottery, name: e}, spec: {egress: []}}`},
		{"a dash too many", "12", "remove the dash", []string{"namespaceSelector: {}, podSelector: {matchLabels: {k8s-app: kube-dns}}", "namespaceSelector: {}}, {podSelector: {matchLabels: {k8s-app: kube-dns}}"}, ""},
		{"a rule that opens all", "12", "NetworkPolicy pottery/all: egress rule 0 opens every port to every peer", nil, `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: pottery, name: all}, spec: {policyTypes: [Egress], egress: [{}]}}`},
	})
}

func TestConditions(t *testing.T) {
	const ready = `{type: Ready, status: "True", observedGeneration: 4}`
	expectOnly(t, `{apiVersion: example.com/v1, kind: Pot, metadata: {namespace: pottery, name: big, generation: 4}, status: {conditions: [{type: Fired, status: "True", observedGeneration: 1}, `+ready+`]}}`, []change{
		{"repeated", "13", "Pot pottery/big has 2 Ready conditions (True, False)", []string{ready, ready + `, {type: Ready, status: "False"}`}, ""},
		{"stale", "13", "is at generation 5, but its status is for generation 4", []string{"generation: 4", "generation: 5"}, ""},
		{"another word", "13", `the status "ok"`, []string{ready, `{type: Ready, status: ok}`}, ""},
		{"a history of phases", "", "", []string{ready, ready + `, {phase: Pending}, {phase: Succeeded}`}, ""},
		{"an APIService", "13", "APIService v1.pots is Available=False (MissingEndpoints).", nil,
			`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.pots}, status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints}]}}`},
	})
}

func TestAPolicyThatIsNotUnderstoodLeavesAGap(t *testing.T) {
	const unknown = `{apiVersion: projectcalico.org/v3, kind: GlobalNetworkPolicy, metadata: {name: calico}}`
	objects := load(t, strings.NewReplacer(toDNS+", ", "", ", "+toAPI, "").Replace(pottery), unknown)
	for _, check := range Checks(nothingAsked) {
		findings, err := check.Find(t.Context(), objects, now)
		if (check.ID == "G-ADV-9" || check.ID == "G-ADV-10") && (len(findings) > 0 || !strings.Contains(fmt.Sprint(err), "calico")) {
			t.Errorf("%s: got %v, %v", check.ID, findings, err)
		}
	}
}
