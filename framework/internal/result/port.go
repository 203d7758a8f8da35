package result

import (
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/result/scanned"
)

// Port is a row of the table of ports: what one port of a workload speaks, in those of its pods that agree.
type Port struct {
	Suite string `json:"suite,omitempty"`
	// Workload controls the pods, or is the pod if nothing does.
	Workload Object   `json:"workload"`
	Pods     []string `json:"pods"`
	// Differs is set if the workload has a pod that does not speak just this here.
	Differs  bool   `json:"differs,omitempty"`
	Number   int32  `json:"port"`
	Name     string `json:"name,omitempty"`
	Loopback bool   `json:"loopback,omitempty"`
	// Health is set for plain HTTP that is only for the kubelet's probes.
	Health bool `json:"health,omitempty"`
	// Its Chains are those of all the pods, which agree on keys and signatures.
	scanned.Port
}

// Label reads like "9443 (webhook)".
func (p Port) Label() string {
	if p.Name == "" {
		return fmt.Sprint(p.Number)
	}
	return fmt.Sprintf("%d (%s)", p.Number, p.Name)
}

// GatherPorts moves the table of each suite from its specs, which share one scan, to the run.
func (r *Run) GatherPorts() {
	for i, spec := range r.Specs {
		r.AddPorts(spec.Evidence.Ports)
		r.Specs[i].Evidence.Ports = nil
	}
}

// AddPorts adds the rows of each suite that has none yet.
func (r *Run) AddPorts(more []Port) {
	had := r.Ports
	for _, port := range more {
		if !slices.ContainsFunc(had, func(earlier Port) bool { return earlier.Suite == port.Suite }) {
			r.Ports = append(r.Ports, port)
		}
	}
}
