package command

import (
	"github.com/spf13/cobra"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// pluginFlag leaves the zero value, which has no ID, unless the flag is given.
func pluginFlag(command *cobra.Command, plugin *netpol.Plugin, byDefault string) {
	command.Flags().Var(pluginValue{plugin}, "plugin", "read policies as this network plugin does: "+netpol.PluginIDs()+" (default: "+byDefault+")")
}

type pluginValue struct{ *netpol.Plugin }

func (v pluginValue) String() string { return v.ID }
func (v pluginValue) Type() string   { return "string" }

func (v pluginValue) Set(id string) (err error) {
	*v.Plugin, err = netpol.ParsePlugin(id)
	return err
}
