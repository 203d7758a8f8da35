package netpol

import (
	"strings"
	"testing"
)

func TestPeersAnywhereLeavesOutOnlyThePodsNode(t *testing.T) {
	pod := Endpoint{NodeName: "worker"}
	on := func(own bool) Traffic {
		return Between(reach{peers: AllNodes(), ownNode: &own}.peersOf(pod), AllPorts())
	}
	others := Between(podsWith(inNamespace("worker")), AllPorts())
	for _, traffic := range []Traffic{on(true), on(false), Between(Anyone(), AllPorts()).Minus(on(true))} {
		got := traffic.PeersAnywhere(pod)
		if named, _ := traffic.Describe(); !strings.Contains(got, "*") || got != strings.ReplaceAll(named, "worker", "*") {
			t.Errorf("%q for %q", got, named)
		}
	}
	if got := others.PeersAnywhere(pod); got != "any pod of the namespace worker" {
		t.Error(got)
	}
}
