// Package platform holds the facts that make a policy right or wrong on a kind of cluster.
package platform

import "github.com/wireproof/wireproof/framework/internal/text/prose"

// ID is what --platform and a contract call a platform.
type ID string

// The platforms.
const (
	Kubernetes ID = "kubernetes"
	K3s        ID = "k3s"
	OpenShift  ID = "openshift"
	GKE        ID = "gke"
	AKS        ID = "aks"
	EKS        ID = "eks"
	HyperShift ID = "hypershift"
)

// InWords reads like "eks, gke and aks".
func InWords(ids []ID) string { return prose.List(ids, "and") }
