package kube

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Access is how a suite reaches a cluster.
type Access struct {
	Kubeconfig string `json:"kubeconfig"`
	// Context is empty for the file's current one.
	Context    string `json:"context,omitempty"`
	AgentImage string `json:"agentImage"`
	// Platform is the ID of the one that a cluster of wireproof's own is laid out as.
	Platform string     `json:"platform,omitempty"`
	Outside  netip.Addr `json:"outside,omitzero"`
	// OutsideOther is the outside host's IPv6 address on a dual-stack cluster.
	OutsideOther   netip.Addr `json:"outsideOther,omitzero"`
	OutsideCommand []string   `json:"outsideCommand,omitempty"`
	// ControlPlaneCommand, followed by a command, runs that on the API server's node. Only a cluster of wireproof's own has it.
	ControlPlaneCommand []string `json:"controlPlaneCommand,omitempty"`
	// Hosts has the outside host's addresses for each name of the contracts, while the cluster's DNS gives those.
	Hosts map[string][]string `json:"hosts,omitempty"`
	// Run is set in a cluster that wireproof did not create.
	Run *Run `json:"run,omitempty"`
}

func (a Access) load() (*api.Config, error) {
	loaded, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: a.Kubeconfig}).Load()
	if err != nil || a.Context == "" {
		return loaded, err
	}
	if loaded.Contexts[a.Context] == nil {
		return nil, fmt.Errorf("%s has no context %q, only %q", a.Kubeconfig, a.Context, slices.Sorted(maps.Keys(loaded.Contexts)))
	}
	loaded.CurrentContext = a.Context
	return loaded, nil
}

// WriteKubeconfig writes a file that only its owner can read, and that holds the chosen context alone, as its current one.
func (a Access) WriteKubeconfig(file string) error {
	loaded, err := a.load()
	if err != nil {
		return err
	}
	if err := api.MinifyConfig(loaded); err != nil {
		return err
	}
	return clientcmd.WriteToFile(*loaded, file)
}
