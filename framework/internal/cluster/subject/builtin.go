package subject

import (
	"context"
	"maps"
	"path"

	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/manifests"
)

// Bundle is what comes with a built-in suite: its suite.yaml.
type Bundle struct {
	// Everywhere and OnKind list manifests to apply before the subject: in any cluster, and in ours only.
	Everywhere []string   `json:"everywhere"`
	OnKind     []string   `json:"onKind"`
	Bridge     string     `json:"bridge"`
	Imitations []string   `json:"imitations"`
	Reference  *Reference `json:"reference"`
	Operand    *Operand   `json:"operand"`
	Fixed      *Fixed     `json:"fixed"`
	// WithKubeRouter takes the place of OnKind and Bridge where that plugin runs.
	WithKubeRouter *StandardBridge `json:"withKubeRouter"`
}

// StandardBridge is a bridge that uses nothing of Cilium's.
type StandardBridge struct {
	// OnKind is a template over the nodes.
	OnKind string `json:"onKind"`
	Bridge string `json:"bridge"`
}

// BridgeFor describes the bridge that a cluster gets, if any.
func (b Bundle) BridgeFor(kubeRouter bool) string {
	if kubeRouter && b.WithKubeRouter != nil {
		return b.WithKubeRouter.Bridge
	}
	return b.Bridge
}

func (b StandardBridge) install(ctx context.Context, cluster *kube.Cluster) error {
	nodes, err := workload.Nodes(ctx, cluster)
	if err != nil {
		return err
	}
	text, err := addons.Expand(b.OnKind, nodes)
	if err != nil {
		return err
	}
	objects, err := kube.Decode(text)
	if err != nil {
		return err
	}
	return cluster.Install(ctx, objects...)
}

// Fixed is a set of policies that corrects the specified one, and needs nothing of OnKind.
type Fixed struct {
	// Overrides is an embedded known-issues file that changes the contract to fit.
	Overrides string `json:"overrides"`
	// Files are added to the reference operator's.
	Files map[string]string `json:"files"`
}

// Reference is a bundled operator.
type Reference struct {
	Program   gobuild.Program `json:"program"`
	Manifests string          `json:"manifests"`
	// Files and Upstream map paths in its image to folders of the tree and of pinned modules.
	Files    map[string]string           `json:"files"`
	Upstream map[string]gobuild.Upstream `json:"upstream"`
}

// Operand is the upstream program that an operator deploys.
type Operand struct {
	Version    string          `json:"version"`
	Image      string          `json:"image"`
	Program    gobuild.Program `json:"program"`
	Entrypoint string          `json:"entrypoint"`
	// Imitation says how Program differs from what Image holds.
	Imitation string `json:"imitation"`
}

// BuiltIn returns one of the suites that come with wireproof.
func BuiltIn(name string) (*Suite, error) {
	file := path.Join(name, "contract.yaml")
	content, err := manifests.Files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	suite := &Suite{}
	if suite.Contract, err = contract.Parse(file, content); err != nil {
		return nil, err
	}
	if content, err = manifests.Files.ReadFile(path.Join(name, "suite.yaml")); err != nil {
		return nil, err
	}
	return suite, yaml.UnmarshalStrict(content, &suite.Bundle)
}

// UseFixedPolicies holds the subject to the bundle's fixed set, which the reference operator then ships.
func (s *Suite) UseFixedPolicies() error {
	fixed := s.Bundle.Fixed
	content, err := manifests.Files.ReadFile(fixed.Overrides)
	if err != nil {
		return err
	}
	overrides, err := contract.ParseKnownIssues(fixed.Overrides, content)
	if err != nil {
		return err
	}
	maps.Copy(s.Bundle.Reference.Files, fixed.Files)
	s.FixedPolicies, s.Bundle.Bridge = true, ""
	s.Contract, err = overrides.Apply(s.Contract)
	return err
}

// SurroundOnKind applies the bundle's OnKind or, for a fixed set, takes away what an earlier run applied of it.
func (s *Suite) SurroundOnKind(ctx context.Context, cluster *kube.Cluster, kubeRouter bool) error {
	if kubeRouter && s.Bundle.WithKubeRouter != nil {
		return s.Bundle.WithKubeRouter.install(ctx, cluster)
	}
	objects, err := kube.Read(manifests.Files, s.Bundle.OnKind...)
	if err != nil {
		return err
	}
	if s.FixedPolicies {
		return cluster.Uninstall(ctx, without(objects, ofKinds(objects, namespaceKind))...)
	}
	return cluster.Install(ctx, objects...)
}
