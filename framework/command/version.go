package command

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	kind "sigs.k8s.io/kind/pkg/cmd/kind/version"

	"github.com/wireproof/wireproof/framework/internal/cluster/gobuild"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
)

func ownVersion() string { return cmp.Or(gobuild.LinkedVersion(), "(devel)") }

func (p *program) version() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Show the version, and what it pins", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		fmt.Printf("wireproof %s\nkind v%s\nCilium v%s\ncert-manager v%s\nCoreDNS v%s\nKubernetes v%s when built, %s when pulled\n", ownVersion(),
			kind.Version(), images.CiliumVersion, images.CertManagerVersion, images.CoreDNSVersion, images.BuiltKubernetes, images.Pulled("", nil).Node)
		for _, entry := range p.catalogue.Suites {
			suite, err := entry.Load()
			if err != nil {
				return err
			}
			if suite.Bundle.Operand != nil {
				fmt.Println(suite.Bundle.Operand.Version)
			}
		}
		return nil
	}}
}
