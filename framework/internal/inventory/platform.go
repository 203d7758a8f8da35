package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

const eksComputeType = "eks.amazonaws.com/compute-type"

// nodeSigns are what each platform leaves on its nodes. A cloud's providerID is none: any cluster on its machines has that.
var nodeSigns = []struct {
	id             platform.ID
	label, version string
}{
	{id: platform.OpenShift, label: "node.openshift.io/os_id"},
	{id: platform.K3s, version: "+k3s"},
	{id: platform.GKE, label: "cloud.google.com/gke-nodepool", version: "-gke."},
	{id: platform.AKS, label: "kubernetes.azure.com/cluster"},
	{id: platform.EKS, label: "eks.amazonaws.com/nodegroup", version: "-eks-"},
	{id: platform.EKS, label: eksComputeType},
}

// choice is a platform, and the reason for taking it. The zero value is none.
type choice struct {
	id  platform.ID
	why string
	// byLayout is set if only its DNS and nodes speak for it, which say nothing of the plugin.
	byLayout bool
	// isAnother is set if the input looks like another.
	isAnother bool
}

func (s *signs) choosePlatform(ctx context.Context, asked Asked) choice {
	if asked.LaidOutAs != "" {
		return choice{id: asked.LaidOutAs, byLayout: true}
	}
	shown := s.shownPlatform(ctx)
	switch {
	case asked.Platform == "":
		return shown
	case shown.id != "" && shown.id != asked.Platform:
		return choice{id: asked.Platform, isAnother: true, why: fmt.Sprintf("as --platform asks, although it looks like %s, %s", shown.id, shown.why)}
	default:
		return choice{id: asked.Platform, why: "as --platform asks"}
	}
}

func (s *signs) shownPlatform(ctx context.Context) choice {
	switch topology, _ := s.openShiftStatus(ctx, "Infrastructure")["controlPlaneTopology"].(string); {
	case topology == "External":
		return choice{id: platform.HyperShift, why: "since OpenShift's controlPlaneTopology is External"}
	case topology != "", s.openShift.NetworkType != "":
		return choice{id: platform.OpenShift, why: "since it has OpenShift's configuration"}
	}
	for _, sign := range nodeSigns {
		for i := range s.nodes.Items {
			switch node := &s.nodes.Items[i]; {
			case sign.label != "" && metav1.HasLabel(node.ObjectMeta, sign.label):
				return choice{id: sign.id, why: "since a node has the label " + sign.label}
			case sign.version != "" && strings.Contains(node.Status.NodeInfo.KubeletVersion, sign.version):
				return choice{id: sign.id, why: fmt.Sprintf("since a kubelet's version has %q", sign.version)}
			}
		}
	}
	isControlPlane := func(node corev1.Node) bool { return workload.RoleOf(&node) == contract.ControlPlane }
	switch {
	case s.hasDNSOf(ctx, platform.OpenShift):
		return choice{id: platform.OpenShift, why: "since it has OpenShift's DNS", byLayout: true}
	case s.hasDNSOf(ctx, platform.Kubernetes) && slices.ContainsFunc(s.nodes.Items, isControlPlane):
		return choice{id: platform.Kubernetes, why: "since it has kube-dns and control-plane nodes", byLayout: true}
	default:
		return choice{}
	}
}

func (s *signs) hasDNSOf(ctx context.Context, id platform.ID) bool {
	on, _ := platform.Parse(string(id))
	return s.Get(ctx, on.DNSService, &corev1.Service{}) == nil
}
