// Package subject gets the operator under test into a cluster.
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

// Suite is a contract, with the subject that is to be held to it.
type Suite struct {
	Contract *contract.Contract
	Bundle   Bundle
	Choice   Choice
	// File is where a user's contract was read from. A built-in suite has none.
	File string
}

// Name is the suite's name.
func (s *Suite) Name() string { return s.Contract.Name }

// Choice is a user's own subject. The zero value chooses the reference operator. Its paths are absolute.
type Choice struct {
	Image        string   `json:"image,omitempty"`
	OperandImage string   `json:"operandImage,omitempty"`
	Manifests    []string `json:"manifests,omitempty"`
	// FromContract is set when no flag had a part in the choice.
	FromContract bool `json:"fromContract,omitempty"`
}

// IsZero reports whether nothing was chosen.
func (c Choice) IsZero() bool { return c.Image == "" && c.OperandImage == "" && len(c.Manifests) == 0 }

// Flags returns the flags that make this choice.
func (c Choice) Flags() []string {
	var flags []string
	if c.Image != "" {
		flags = append(flags, "--operator-image", c.Image)
	}
	if c.OperandImage != "" {
		flags = append(flags, "--operand-image", c.OperandImage)
	}
	for _, name := range c.Manifests {
		flags = append(flags, "--manifests", name)
	}
	return flags
}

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

// IsReference reports whether the subject is the bundled operator.
func (s *Suite) IsReference() bool { return s.Bundle.Reference != nil && len(s.Choice.Manifests) == 0 }

// HasSubject reports whether there is anything to install.
func (s *Suite) HasSubject() bool {
	return s.IsReference() || len(s.Choice.Manifests)+len(s.Contract.Install.Resources) > 0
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
