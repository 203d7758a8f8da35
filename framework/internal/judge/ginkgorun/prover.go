package ginkgorun

import (
	"context"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove"
	"github.com/wireproof/wireproof/framework/internal/prove/drops"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// observeCluster sets up the wire, with Hubble behind it if the cluster runs Cilium.
func (j *Job) observeCluster() error {
	streams := probe.Streams{Cluster: j.cluster, AgentImage: j.AgentImage, OutsideCommand: j.OutsideCommand}
	network := &probe.Network{Contract: j.Contract, Existing: j.Run != nil, Connect: streams.Open, Services: j.cluster}
	switch _, err := j.cluster.RESTMapper().RESTMapping(schema.GroupKind{Group: "cilium.io", Kind: "CiliumEndpoint"}, "v2"); {
	case meta.IsNoMatchError(err):
		network.Drops = &drops.Hubble{Absent: "this cluster does not run Cilium"}
	case err != nil:
		return err
	case j.Run.Confined():
		network.Drops = &drops.Hubble{Absent: "with --namespaces no agent reads Hubble on the nodes"}
	default:
		network.Drops = &drops.Hubble{Reader: j.cluster, Relay: streams.Relay}
	}
	j.network = network
	return nil
}

// Question is what is known of the job's platform and plugin before a look at its objects.
func (j *Job) Question() inventory.Asked {
	asked := j.Asked
	asked.LaidOutAs = platform.ID(j.Platform)
	return asked
}

// Detected is the job's platform and plugin.
func (j *Job) Detected() inventory.Network {
	j.detect.Do(func() {
		ctx, cancel := wait.WithTimeout(context.Background(), wait.APIServer)
		defer cancel()
		j.detected = inventory.Detect(ctx, j.Objects(), j.Question())
	})
	return j.detected
}

// Plugin is how the job's policies are read.
func (j *Job) Plugin() netpol.Plugin { return j.Detected().Plugin }

// Prover judges the job's traffic.
func (j *Job) Prover() prove.Prover {
	prover := prove.Prover{Contract: j.Contract, Reader: j.Objects(), Run: j.Run, Plugin: j.Plugin(), Observer: prove.Dump{Directory: j.Directory()}}
	prover.IsUsersOwn = j.UsersOwn
	if j.Dump == nil {
		prover.Hosts = j.Hosts
		witnesses := &party.Witnesses{Cluster: j.cluster, AgentImage: j.AgentImage}
		prover.Observer = prove.Wire{Directory: j.Directory(), Network: j.network, Witnesses: witnesses}
	}
	return prover
}

// Prover is the job's, with the known issues of the running spec.
func (s *Spec) Prover() prove.Prover {
	s.Gap(s.undetected)
	prover := s.Job.Prover()
	id, _, _ := strings.Cut(ginkgo.CurrentSpecReport().LeafNodeText, " ")
	prover.Known = s.knownOf(id)
	return prover
}
