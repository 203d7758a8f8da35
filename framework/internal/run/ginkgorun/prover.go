package ginkgorun

import (
	"strings"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove"
	"github.com/wireproof/wireproof/framework/internal/prove/drops"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
)

// observeCluster sets up the wire, with Hubble behind it if the cluster runs Cilium.
func (j *Job) observeCluster() error {
	streams := probe.Streams{Cluster: j.cluster, AgentImage: j.AgentImage, OutsideCommand: j.OutsideCommand}
	network := &probe.Network{Contract: j.Contract, Existing: j.Existing, Connect: streams.Open, Services: j.cluster, Drops: drops.None{}}
	plugin := netpol.AsDocumented
	if _, err := j.cluster.RESTMapper().RESTMapping(schema.GroupKind{Group: "cilium.io", Kind: "CiliumEndpoint"}, "v2"); err == nil {
		plugin, network.Drops = netpol.Cilium, &drops.Hubble{Reader: j.cluster, Relay: streams.Relay}
	} else if !meta.IsNoMatchError(err) {
		return err
	}
	j.network, j.plugin = network, plugin
	return nil
}

// Prover judges the running spec's traffic.
func (s *Spec) Prover() prove.Prover {
	id, _, _ := strings.Cut(ginkgo.CurrentSpecReport().LeafNodeText, " ")
	prover := prove.Prover{Contract: s.Contract, Reader: s.Objects(), Known: s.knownOf(id), Plugin: netpol.AsDocumented, Observer: prove.Dump{Directory: s.Directory()}}
	if s.Dump == nil {
		witnesses := &party.Witnesses{Cluster: s.cluster, AgentImage: s.AgentImage, Existing: s.Existing}
		prover.Plugin, prover.Observer = s.plugin, prove.Wire{Directory: s.Directory(), Network: s.network, Witnesses: witnesses}
	}
	return prover
}
