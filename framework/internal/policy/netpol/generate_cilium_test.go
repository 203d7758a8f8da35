package netpol_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

func (g *generator) source() string { return oneOf(g, "", "k8s:", "any:") }

func (g *generator) ciliumPolicy() *naivePolicy {
	kind, namespace, spec := "CiliumNetworkPolicy", oneOf(g, g.namespaces...), object{}
	if g.sometimes() {
		kind, namespace = "CiliumClusterwideNetworkPolicy", ""
	}
	p, field := g.policy("cilium.io/v2", kind, namespace, spec), "spec"
	if g.sometimes() {
		delete(p.Object, "spec")
		p.Object["specs"], field = list(spec), "specs[0]"
	}
	selector, selects, _ := g.selector(ownLabel(g.source()+"k"), namespaceLabel(g.source()+"io.cilium.k8s.namespace.labels.k"))
	spec["endpointSelector"], p.selects = selector, allOf(in(namespace), selects)
	if namespace == "" {
		// On a cluster, it must leave the other namespaces alone.
		appendTo(selector, "matchExpressions", object{"key": g.source() + "io.kubernetes.pod.namespace", "operator": "In", "values": list(g.namespaces...)})
		p.selects = allOf(in(g.namespaces...), selects)
	}
	defaultDeny := object{}
	for _, direction := range []string{"ingress", "egress"} {
		if g.sometimes() {
			defaultDeny[direction] = g.sometimes()
			spec["enableDefaultDeny"] = defaultDeny
		}
	}
	for range 1 + g.IntN(4) {
		direction, suffix := oneOf(g, "ingress", "egress"), oneOf(g, "", "", "Deny")
		earlier, _ := spec[direction+suffix].([]any)
		text, rule := g.ciliumRule(namespace, direction, fmt.Sprintf("%s.%s[%d]", field, direction+suffix, len(earlier)))
		if suffix != "" {
			rule.action = "Deny"
		}
		appendTo(spec, direction+suffix, text)
		p.rules, p.isolates[direction] = append(p.rules, rule), defaultDeny[direction] != false
	}
	return p
}

func (g *generator) ciliumRule(namespace, direction, field string) (object, naiveRule) {
	text, rule := object{}, naiveRule{direction: direction, action: "Allow", peers: map[string]peerTest{}}
	for range g.IntN(3) {
		ports := []any{}
		for range oneOf(g, 1, 1, 1, 2, 2, 0) {
			port, matches := g.ciliumPort()
			ports, rule.ports = append(ports, port), append(rule.ports, matches)
		}
		appendTo(text, "toPorts", object{"ports": ports})
	}
	sort := oneOf(g, "", "Endpoints", "Endpoints", "Endpoints", "Entities", "Entities", "CIDR", "CIDRSet")
	switch {
	case sort == "" && text["toPorts"] != nil:
		rule.peers[field] = anyone
	case sort != "":
		key := peersKey[direction] + sort
		text[key] = []any{}
		for i := range oneOf(g, 1, 1, 1, 2, 2, 2, 0) {
			peer, matches := g.ciliumPeer(sort, namespace, direction)
			appendTo(text, key, peer)
			rule.peers[fmt.Sprintf("%s.%s[%d]", field, key, i)] = matches
		}
	}
	if text["toPorts"] == nil {
		rule.ports = []portTest{anyPort}
	}
	return text, rule
}

// ownNode is where the subject runs.
const ownNode = "own"

func (g *generator) ciliumPeer(sort, namespace, direction string) (any, peerTest) {
	switch sort {
	case "CIDR":
		cidr, _, holds := g.block(false)
		return cidr, allOf(outsideOnly, holds)
	case "CIDRSet":
		cidr, except, holds := g.block(true)
		return object{"cidr": cidr, "except": append([]any{}, except...)}, allOf(outsideOnly, holds)
	case "Entities":
		entity := oneOf(g, "all", "world", "cluster", "host", "remote-node", "kube-apiserver", "none")
		if entity == "kube-apiserver" && direction == "ingress" {
			// What that matches depends on how the cluster routes.
			entity = "remote-node"
		}
		own := func(e *netpol.Endpoint) bool {
			return e.Node && e.Name == ownNode || e.HostNetwork && e.NodeName == ownNode
		}
		return entity, map[string]peerTest{
			"all": anyone, "world": outsideOnly, "host": own,
			"cluster":        func(e *netpol.Endpoint) bool { return !outsideOnly(e) },
			"remote-node":    func(e *netpol.Endpoint) bool { return isNode(e) && !own(e) },
			"kube-apiserver": func(e *netpol.Endpoint) bool { return e.APIServer },
			"none":           func(*netpol.Endpoint) bool { return false },
		}[entity]
	}
	account := label{g.source() + "io.cilium.k8s.policy.serviceaccount", []string{"default", "robot"}, func(e *netpol.Endpoint) (string, bool) {
		if e.ServiceAccount == "" {
			return "default", true
		}
		return e.ServiceAccount, true
	}}
	hidden := label{g.source() + "pod-template-hash", []string{"a", "b"}, func(*netpol.Endpoint) (string, bool) { return "", false }}
	text, matches, used := g.selector(ownLabel(g.source()+"k"), oneOf(g, account, account, hidden),
		g.namespaceName(g.source()+"io.kubernetes.pod.namespace"), namespaceLabel(g.source()+"io.cilium.k8s.namespace.labels.k"))
	if namespace != "" && !slices.ContainsFunc(used, func(key string) bool { return strings.Contains(key, "namespace") }) {
		return text, allOf(in(namespace), matches)
	}
	return text, allOf(isPod, matches)
}

func (g *generator) ciliumPort() (object, portTest) {
	text, over := object{}, allProtocols
	switch protocol := oneOf(g, "", "ANY", g.protocol(), g.protocol()); protocol {
	case "":
	case "ANY":
		text["protocol"] = "ANY"
	default:
		text["protocol"], over = string(protocol), []corev1.Protocol{protocol}
	}
	switch g.IntN(6) {
	case 0:
		text["port"] = "0"
		return text, numbered(1, 65535, over...)
	case 1, 2:
		name := oneOf(g, "web", "alt")
		text["port"] = name
		return text, named(name, over...)
	}
	first, last := g.numbers()
	if text["port"] = strconv.FormatInt(first, 10); last > first {
		text["endPort"] = last
	}
	return text, numbered(first, last, over...)
}
