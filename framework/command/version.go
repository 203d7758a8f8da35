package command

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	kind "sigs.k8s.io/kind/pkg/cmd/kind/version"

	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
)

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

func (p *program) version() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Show the version, and what it pins", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		fmt.Printf("wireproof %s\nkind v%s\nCilium v%s\ncert-manager v%s\nCoreDNS v%s\nKubernetes v%s when built, %s when pulled\n", ownVersion(),
			kind.Version(), images.CiliumVersion, images.CertManagerVersion, images.CoreDNSVersion, images.BuiltKubernetes, images.Pulled("", nil).Node)
		for _, name := range p.catalogue.Names {
			suite, err := subject.BuiltIn(name)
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
