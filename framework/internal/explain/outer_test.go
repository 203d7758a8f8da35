package explain

import (
	"strings"
	"testing"
)

const lighthouse = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: lamp, namespace: cape}, spec: {template: {metadata: {labels: {app: lamp}}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: boat, namespace: sea}, spec: {template: {metadata: {labels: {app: boat}}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: beam, namespace: cape}, status: {loadBalancer: {ingress: [{ip: 203.0.113.5}]}},
  spec: {type: LoadBalancer, selector: {app: lamp}, ports: [{port: 80, targetPort: 8080, nodePort: 30080}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: shore, namespace: cape}, spec: {ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24}}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: chart, namespace: sea},
  spec: {policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 203.0.113.0/24}}, {ipBlock: {cidr: 10.1.0.0/24}}]}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: rock}, status: {addresses: [{address: 10.1.0.9}]}}
`

func TestTheWaysIntoAServiceFromOutside(t *testing.T) {
	const local, hidden = "type: LoadBalancer, externalTrafficPolicy: Local", "externalTrafficPolicy Cluster, so the policy usually sees a node's address and not 192.0.2.7"
	type edit = []string
	noNodes := edit{"kind: Node", "kind: ConfigMap", ", status: {addresses: [{address: 10.1.0.9}]}", ""}
	for name, tc := range map[string]struct {
		from, to     string
		edit         edit
		starts, says string
	}{
		"a pod to the load balancer":   {"boat", "203.0.113.5:80", nil, "denied on egress", "port 80 of Service cape/beam leads to cape/lamp on 8080/TCP"},
		"on any port":                  {"boat", "203.0.113.5", nil, "denied", "is the outer address of Service cape/beam"},
		"on a port that it lacks":      {"boat", "203.0.113.5:22", nil, "allowed by chart", "only on that Service's ports"},
		"to one that is a proxy":       {"boat", "203.0.113.5:80", edit{"113.5}", "113.5, ipMode: Proxy}"}, "allowed by chart", "which is a proxy"},
		"to an external IP":            {"boat", "203.0.113.6:80", edit{"type: LoadBalancer", "externalIPs: [203.0.113.6]"}, "denied on egress", "Service cape/beam"},
		"to one over IPv6":             {"boat", "[2001:db8::5]:80", edit{"203.0.113.5", `"2001:db8::5"`, "203.0.113.0/24", `"2001:db8::/64"`}, "denied on egress", "Service cape/beam"},
		"to one at a node's address":   {"boat", "10.1.0.9:80", edit{"203.0.113.5", "10.1.0.9"}, "denied on egress", "Service cape/beam"},
		"to a node port":               {"boat", "10.1.0.9:30080", nil, "denied on egress", "30080/TCP is a node port of Service cape/beam"},
		"to a node port, by name":      {"boat", "node/rock:30080", nil, "denied on egress", "is a node port"},
		"to another port of a node":    {"boat", "10.1.0.9:30081", nil, "allowed by chart", ""},
		"from the load balancer":       {"203.0.113.5", "cape/lamp:8080", nil, "denied on ingress", ""},
		"a client":                     {"192.0.2.7", "svc/beam:80", nil, "denied on ingress", hidden},
		"and if its address were kept": {"192.0.2.7", "203.0.113.5:80", nil, "denied on ingress", "externalTrafficPolicy Local, it is allowed by shore"},
		"a client, by a node port":     {"192.0.2.7", "10.1.0.9:30080", edit{"LoadBalancer", "NodePort"}, "denied on ingress", hidden},
		"a client, and no nodes":       {"192.0.2.7", "svc/beam:80", noNodes, "denied on ingress", hidden},
		"a client that is kept":        {"192.0.2.7", "svc/beam:80", edit{"type: LoadBalancer", local}, "allowed by shore", ""},
		"a client behind a proxy":      {"192.0.2.7", "svc/beam:80", edit{"type: LoadBalancer", local, "113.5}", "113.5, ipMode: Proxy}"}, "inconclusive", "is a proxy"},
		"a client straight to the pod": {"192.0.2.7", "cape/lamp:8080", nil, "allowed by shore", ""},
		"the nodes are admitted":       {"192.0.2.7", "svc/beam:80", edit{"192.0.2.0/24", "10.1.0.0/16"}, "allowed by shore", "kept, as with externalTrafficPolicy Local, it is denied"},
		"they may be":                  {"192.0.2.7", "svc/beam:80", append(edit{"192.0.2.0/24", "10.1.0.0/16"}, noNodes...), "inconclusive", "those of the nodes are not known"},
		"everyone is":                  {"192.0.2.7", "svc/beam:80", append(edit{"192.0.2.0/24", "0.0.0.0/0"}, noNodes...), "allowed by shore", hidden},
	} {
		got := ask(t, read(t, "all.yaml", strings.NewReplacer(tc.edit...).Replace(lighthouse)), Question{From: tc.from, To: tc.to})
		if !strings.HasPrefix(got, tc.starts) || !strings.Contains(got, tc.says) || strings.Contains(got, "that 203.0.113.5 is outside") {
			t.Errorf("%s: got %q, want %q and %q", name, got, tc.starts, tc.says)
		}
	}
}
