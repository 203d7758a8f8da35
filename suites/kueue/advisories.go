package kueue

import (
	"context"
	"errors"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

func advisorySpecs() {
	It("K-ADV-3 opens 6443 to the API server alone", Label("traffic", "advisory"), func(ctx SpecContext) {
		findings := byPolicy(ctx, apiPortOpenToAll)
		if suite.Live() {
			seen := traffic.Probe(ctx, traffic.From(manager).To("monitoring-label-false").On(apiServerPort).OpenOnly())
			findings = append(findings, suite.Keyed("on the wire", seen.Surprises()...)...)
		}
		suite.AdviseKeyed("give the rule an ipBlock for each address of the EndpointSlice default/kubernetes; "+
			"on Cilium, where no ipBlock matches a node, use the entity kube-apiserver",
			findings...)
	})

	It("K-ADV-5 gives ports by number", Label("objects", "advisory"), func(ctx SpecContext) {
		suite.AdviseKeyed("use the pods' port numbers, and in the same change admit the host network to 9443, "+
			"or admission breaks. OVN-Kubernetes reads a name as "+
			"every port of its protocol (ovn-kubernetes#2117), and only that lets the API server reach the webhook there",
			byPolicy(ctx, namedPorts)...)
	})

	It("K-ADV-6 gives every object an owner", Label("objects", "advisory"), func(ctx SpecContext) {
		objects := namedOperands()
		for _, name := range allCertificates {
			objects = append(objects, suite.Object("v1", "Secret", suite.Contract().Certificates[name].Secret))
		}
		objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return !suite.Find(ctx, object) || isManifest(object) })
		if len(objects) == 0 {
			suite.NotCollected("none of the operator's objects is there as a cluster holds it")
		}
		var findings []suite.Finding
		for _, object := range objects {
			findings = append(findings, suite.FindingsAbout(object.GetKind(), nameOf(object), ownerless(object)...)...)
		}
		suite.AdviseKeyed("set Kueue/cluster as the owner. For a Secret, set it once cert-manager has issued it, "+
			"or run cert-manager with --enable-certificate-owner-ref",
			findings...)
	})

	It("K-ADV-8 runs the managers on different nodes", Label("objects", "advisory"), func(ctx SpecContext) {
		endpoints := slicesOf(endpointSlices(ctx), suite.Contract().Certificates[webhookCertificate].Service.Key().Name)
		if len(readyPods(endpoints)) < managers {
			suite.Must(errors.New("fewer than two managers are ready"))
		}
		// A must-gather may have only the EndpointSlice that shows it.
		kind, name := "Deployment", managerDeployment()
		if !suite.Find(ctx, suite.Object("apps/v1", kind, name)) {
			kind, name = "EndpointSlice", nameOf(&endpoints[0])
		}
		suite.AdviseKeyed("add a topologySpreadConstraint on kubernetes.io/hostname, with DoNotSchedule and matchLabelKeys: [pod-template-hash]",
			suite.FindingsAbout(kind, name, managersTogether(endpoints)...)...)
	})
}

func byPolicy(ctx context.Context, find func(networkingv1.NetworkPolicy) []string) (findings []suite.Finding) {
	for _, policy := range suite.List(ctx, &networkingv1.NetworkPolicyList{}, client.InNamespace(namespace)).Items {
		findings = append(findings, suite.FindingsAbout("NetworkPolicy", nameOf(&policy), find(policy)...)...)
	}
	return findings
}
