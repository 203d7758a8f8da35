// Package contract is what an operator is held to: its parties, the paths between them, and its objects.
// Expectations come from here, and never from the policies under test.
package contract

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/wireproof/wireproof/framework/internal/platform"
)

// This build reads contracts and known-issues files of every version from FormatVersion to LatestVersion.
const (
	FormatVersion = 1
	LatestVersion = 3
)

// Contract is one contract file. docs/contract.schema.json describes each field.
type Contract struct {
	Version      int                                       `json:"version"`
	Name         string                                    `json:"name"`
	Platforms    []string                                  `json:"platforms,omitempty"`
	Install      Install                                   `json:"install,omitzero"`
	Parties      map[string]Party                          `json:"parties"`
	Classes      map[string]Class                          `json:"classes,omitempty"`
	Groups       map[string][]string                       `json:"groups,omitempty"`
	Allow        map[string]Path                           `json:"allow,omitempty"`
	Unjudged     map[string]Path                           `json:"unjudged,omitempty"`
	Sweep        []Port                                    `json:"sweep,omitempty"`
	Policies     map[string]networkingv1.NetworkPolicySpec `json:"policies,omitempty"`
	Certificates map[string]Certificate                    `json:"certificates,omitempty"`
	TLS          *TLS                                      `json:"tls,omitempty"`
	Conditions   []Condition                               `json:"conditions,omitempty"`
	Lifecycle    Lifecycle                                 `json:"lifecycle,omitzero"`
	Names        map[string]string                         `json:"names,omitempty"`
	// Incomplete says what `wireproof learn` could not see. A contract that has it is refused.
	Incomplete []string `json:"incomplete,omitempty"`

	// on plays the roles. See Platform.
	on *platform.Platform
}

// Party is something that sends or receives traffic. Exactly one of the fields from Deployment to Outside is set.
type Party struct {
	Deployment  Name                  `json:"deployment,omitempty"`
	DaemonSet   Name                  `json:"daemonSet,omitempty"`
	StatefulSet Name                  `json:"statefulSet,omitempty"`
	Job         Name                  `json:"job,omitempty"`
	CronJob     Name                  `json:"cronJob,omitempty"`
	Pods        *metav1.LabelSelector `json:"pods,omitempty"`
	StandIn     *StandIn              `json:"standIn,omitempty"`
	Nodes       Nodes                 `json:"nodes,omitempty"`
	Outside     bool                  `json:"outside,omitempty"`
	// Namespace is that of Pods. With none, they are wherever an instance is made.
	Namespace string `json:"namespace,omitempty"`
	// Selector is the workload's own, for where neither a cluster nor the manifests show it. A Job or a CronJob has none but this.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Restricted parties may use only the paths that the contract allows.
	Restricted bool `json:"restricted,omitempty"`
	// Optional lets an existing cluster or a dump lack the workload or the real pods of a party that is not restricted.
	Optional bool `json:"optional,omitempty"`
	// Serves lists the ports that the party's own program answers on. No canary stands in for it there.
	Serves   []Port    `json:"serves,omitempty"`
	Services []Service `json:"services,omitempty"`
}

// Workload names the party's Deployment, DaemonSet, StatefulSet, Job or CronJob. It is empty for any other party.
func (p Party) Workload() Name { return p.Deployment + p.DaemonSet + p.StatefulSet + p.Job + p.CronJob }

// KeepsPods reports whether the party is a workload whose pods always run: a Deployment, a DaemonSet or a StatefulSet.
func (p Party) KeepsPods() bool { return p.Deployment+p.DaemonSet+p.StatefulSet != "" }

// PodSet returns the party's pods as a class. One with no Namespace is in any. Its Pods are nil for nodes and the outside host,
// and for a workload whose selector the contract does not repeat.
func (p Party) PodSet() Class {
	switch {
	case p.StandIn != nil:
		return Class{Namespace: p.StandIn.Namespace, Pods: &metav1.LabelSelector{MatchLabels: p.StandIn.Labels}}
	case p.Pods != nil:
		return Class{Namespace: p.Namespace, Pods: p.Pods}
	default:
		return Class{Namespace: p.Workload().Key().Namespace, Pods: p.Selector}
	}
}

// Nodes selects nodes by role.
type Nodes string

// The roles of a node.
const (
	ControlPlane Nodes = "control-plane"
	Workers      Nodes = "workers"
)

// StandIn is a pod that wireproof runs, with the identity of a peer or of a near miss.
type StandIn struct {
	Namespace       string            `json:"namespace"`
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Ports           map[string]Port   `json:"ports,omitempty"`
	// Replicas go on different nodes. The default is one.
	Replicas int `json:"replicas,omitempty"`
	// RealLabels select the pods to use instead, where the cluster has the real thing.
	RealLabels map[string]string `json:"realLabels,omitempty"`
}

// ContainerPorts returns the named ports that a stand-in declares.
func (s StandIn) ContainerPorts() []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for _, name := range slices.Sorted(maps.Keys(s.Ports)) {
		ports = append(ports, corev1.ContainerPort{Name: name, ContainerPort: s.Ports[name].Number, Protocol: s.Ports[name].Protocol})
	}
	return ports
}

// Service is another way to reach one port of a party.
type Service struct {
	Name   Name  `json:"name"`
	Port   int32 `json:"port"`
	Target Port  `json:"target"`
}

// Condition is a status condition that an object must have.
type Condition struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       Name   `json:"name"`
	Type       string `json:"type"`
	Status     string `json:"status"`
	// Reason is not compared when it is empty.
	Reason string `json:"reason,omitempty"`
}

// Name is NAMESPACE/NAME, or the bare name of a cluster-scoped object.
type Name string

// Key splits a name.
func (n Name) Key() types.NamespacedName {
	if namespace, name, found := strings.Cut(string(n), "/"); found {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{Name: string(n)}
}

// Everyone is the group of all parties. In a path it is also every other peer.
const Everyone = "everyone"

// Expand replaces groups with their parties, and leaves out classes. The result is sorted, and names each party once.
func (c *Contract) Expand(names ...string) []string {
	return slices.DeleteFunc(c.ungroup(names), c.isClass)
}

func (c *Contract) ungroup(names []string) []string {
	var all []string
	for _, name := range names {
		switch members, isGroup := c.Groups[name]; {
		case name == Everyone:
			all = slices.AppendSeq(append(all, c.namedRoles()...), maps.Keys(c.Parties))
		case isGroup:
			all = append(all, members...)
		default:
			all = append(all, name)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
