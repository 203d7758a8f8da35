//go:build live

package main

import "testing"

func (m liveMill) aRuleForKubeDNSIsEnough(t *testing.T) {
	m.apply(t, manifest("networking.k8s.io/v1", "NetworkPolicy", "mill/lookups", "spec: {podSelector: {matchLabels: {app: wheel}}, "+toKubeDNS+"}"))
	m = m.withParty("resolver: {deployment: kube-system/coredns, serves: [53/UDP, 53/TCP]}")
	ended := m.with("  lookups: {id: MILL-2, from: [wheel], to: [resolver], ports: [53/UDP, 53/TCP]}").judge(t, "C-DNS-1", "MILL-2")
	ended.expect(t, 0)
	ended.expectSpec(t, "C-DNS-1", "passed", "")
	ended.expectSpec(t, "MILL-2", "passed", "")
}

// To Cilium, the block matches no pod, until a node has put its own address on the packet.
func (m liveMill) aNodePortLetsStrangersIn(t *testing.T) {
	m = m.withParty("town: {outside: true}").with("  market: {from: [town], to: [wheel], ports: [7070]}")
	m.apply(t, isolating("mill/market", "app: wheel", "{ports: [{port: 7070}], from: [{ipBlock: {cidr: 0.0.0.0/0}}]}"))
	m.judge(t, "C-NET-2").expect(t, 0)

	m.apply(t, manifest("v1", "Service", "mill/hatch", "spec: {type: NodePort, selector: {app: wheel}, ports: [{port: 7070}]}"))
	m.judge(t, "C-NET-2").expectCause(t, 1, "C-NET-2", `the node port \d+ of the Service mill/hatch`, "allowed by market", "road/stranger.*got through")
}

func (m liveMill) aClassNeedsAPacket(t *testing.T) {
	m = m.with("  loads: {id: MILL-2, from: [porters], to: [wheel], ports: [7070]}",
		"classes: {porters: {namespace: mill, pods: {matchLabels: {job: porter}}}}")
	m.apply(t, isolating("mill/loads", "app: wheel", "{ports: [{port: 7070}], from: [{podSelector: {matchLabels: {job: porter}}}]}"))
	m.judge(t, "MILL-2").expect(t, 0)

	t.Run("whose members may not call", func(t *testing.T) {
		m.apply(t, isolating("mill/grounded", "job: porter", ""))
		m.judge(t, "MILL-2").expectCause(t, 1, "MILL-2", "expected allowed", "grounded")
	})
	t.Run("whose witness is refused", func(t *testing.T) {
		m.apply(t, manifest("v1", "ResourceQuota", "mill/full", "spec: {hard: {pods: 0}}"))
		m.judge(t, "MILL-2").expectCause(t, 3, "MILL-2", "no witness could be made", "quota")
	})
}
