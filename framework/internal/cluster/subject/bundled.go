package subject

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
)

// Needs lists what setting up the suites takes from Go modules.
func Needs(maker images.Maker, suites []*Suite) []gobuild.Needs {
	needs := []gobuild.Needs{{Programs: []gobuild.Program{images.Agent}}}
	for _, suite := range suites {
		if suite.Contract.Install.CertManager {
			needs = append(needs, gobuild.Needs{Programs: []gobuild.Program{images.CertManager}, Upstreams: []gobuild.Upstream{images.CertManagerCRDs}})
		}
		reference := suite.Bundle.Reference
		if suite.IsReference() {
			needs = append(needs, gobuild.Needs{Programs: []gobuild.Program{reference.Program}, Upstreams: slices.Collect(maps.Values(reference.Upstream))})
		}
		if suite.buildsOperand(maker.Source) {
			needs = append(needs, gobuild.Needs{Programs: []gobuild.Program{suite.Bundle.Operand.Program}})
		}
	}
	return needs
}

// OperandImitation says, for reports, how the operand differs from upstream's. It is empty if it does not.
func (s *Suite) OperandImitation(source images.Source) string {
	if !s.buildsOperand(source) {
		return ""
	}
	return s.Bundle.Operand.Imitation
}

func (s *Suite) buildsOperand(source images.Source) bool {
	return s.Bundle.Operand != nil && s.Choice.OperandImage == "" && source == images.Build
}

func (s *Suite) operand(ctx context.Context, maker images.Maker) (string, error) {
	bundled := cmp.Or(s.Bundle.Operand, &Operand{Entrypoint: "/operand"})
	switch {
	case s.Choice.OperandImage != "":
		return maker.FromUser(ctx, s.Name()+"-operand", s.Choice.OperandImage, bundled.Entrypoint)
	case !s.buildsOperand(maker.Source):
		return bundled.Image, nil
	default:
		return maker.FromProgram(ctx, bundled.Program, bundled.Entrypoint)
	}
}

func (r *Reference) publish(ctx context.Context, maker images.Maker, command string) (string, error) {
	binary, err := maker.Tree.Binary(ctx, r.Program, maker.Arch)
	if err != nil {
		return "", err
	}
	data := oci.Files{}
	for inImage, folder := range r.Files {
		data[inImage] = within(maker.Tree.Root, folder)
	}
	if err := maker.AddUpstream(ctx, data, r.Upstream); err != nil {
		return "", err
	}
	return maker.FromFiles(ctx, r.Program.Name, command, oci.Files{command: binary}, data)
}
