package result

import "github.com/wireproof/wireproof/framework/internal/result/scanned"

// Listener is a TCP port that a pod listens on, and what it speaks.
type Listener struct {
	// Pod is NAMESPACE/NAME.
	Pod string `json:"pod"`
	// Container is the one that declares the port, or the pod's only one.
	Container string `json:"container,omitempty"`
	Number    int32  `json:"port"`
	// PortName is the name that the container gives the port.
	PortName string `json:"portName,omitempty"`
	// Address is the one that it is bound to, such as "::". A pod may have several listeners on one port.
	Address string `json:"address"`
	// Loopback is set if nothing outside the pod can reach it.
	Loopback bool `json:"loopback,omitempty"`
	// Probed is set if the kubelet probes the port.
	Probed bool `json:"probed,omitempty"`
	// BehindService is set if a Service leads to it.
	BehindService bool `json:"behindService,omitempty"`
	scanned.Port
}
