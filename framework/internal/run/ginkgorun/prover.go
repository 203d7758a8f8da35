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

// Prover judges the job's traffic.
func (j *Job) Prover() prove.Prover {
	prover := prove.Prover{Contract: j.Contract, Reader: j.Objects(), Run: j.Run, Plugin: netpol.AsDocumented, Observer: prove.Dump{Directory: j.Directory()}}
	if j.Dump == nil {
		witnesses := &party.Witnesses{Cluster: j.cluster, AgentImage: j.AgentImage, Existing: j.Existing}
		prover.Plugin, prover.Observer = j.plugin, prove.Wire{Directory: j.Directory(), Network: j.network, Witnesses: witnesses}
	}
	return prover
}

// Prover is the job's, with the known issues of the running spec.
func (s *Spec) Prover() prove.Prover {
	prover := s.Job.Prover()
	id, _, _ := strings.Cut(ginkgo.CurrentSpecReport().LeafNodeText, " ")
	prover.Known = s.knownOf(id)
	return prover
}
