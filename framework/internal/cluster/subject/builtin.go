package subject

import (
	"context"
	"path"

	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/manifests"
)

// Bundle is what comes with a built-in suite: its suite.yaml.
type Bundle struct {
	// Everywhere and OnKind list manifests to apply before the subject: in any cluster, and in ours only.
	Everywhere []string   `json:"everywhere"`
	OnKind     []string   `json:"onKind"`
	Bridge     string     `json:"bridge"`
	StandIns   []string   `json:"standIns"`
	Reference  *Reference `json:"reference"`
	Operand    *Operand   `json:"operand"`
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
	// StandIn says how Program differs from what Image holds.
	StandIn string `json:"standIn"`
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

// Surround applies embedded manifests.
func Surround(ctx context.Context, cluster *kube.Cluster, files []string) error {
	for _, file := range files {
		objects, err := kube.Read(manifests.Files, file)
		if err == nil {
			err = cluster.Install(ctx, objects...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
