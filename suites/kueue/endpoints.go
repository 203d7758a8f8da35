package kueue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/suite"
)

// endpointPorts gives each Service's one port, as its EndpointSlices show it.
var endpointPorts = map[string]string{
	"kueue-controller-manager-metrics-service": `"https" 8443/TCP`,
	"kueue-visibility-server":                  `"https" 8082/TCP`,
	"kueue-webhook-service":                    `"" 9443/TCP`,
}

func endpointSlices(ctx context.Context) []discoveryv1.EndpointSlice {
	return suite.List(ctx, &discoveryv1.EndpointSliceList{}, client.InNamespace(namespace)).Items
}

func slicesOf(all []discoveryv1.EndpointSlice, service string) []discoveryv1.EndpointSlice {
	return slices.DeleteFunc(slices.Clone(all), func(slice discoveryv1.EndpointSlice) bool {
		return slice.Labels[discoveryv1.LabelServiceName] != service
	})
}

// readyPods returns the node of each ready pod. A dual-stack Service lists a pod twice.
func readyPods(all []discoveryv1.EndpointSlice) map[string]string {
	nodes := map[string]string{}
	for _, slice := range all {
		for _, endpoint := range slice.Endpoints {
			if endpoint.TargetRef != nil && ptr.Deref(endpoint.Conditions.Ready, true) {
				nodes[endpoint.TargetRef.Name] = ptr.Deref(endpoint.NodeName, "")
			}
		}
	}
	return nodes
}

func checkEndpoints(all []discoveryv1.EndpointSlice) (failures error) {
	var firstService string
	var firstPods []string
	for _, service := range slices.Sorted(maps.Keys(endpointPorts)) {
		own := slicesOf(all, service)
		fail := func(format string, args ...any) {
			failure := fmt.Errorf(format, args...)
			if len(own) > 0 {
				failure = suite.About("EndpointSlice", nameOf(&own[0]), failure)
			}
			failures = errors.Join(failures, failure)
		}
		var ports []string
		for _, slice := range own {
			for _, port := range slice.Ports {
				ports = append(ports, fmt.Sprintf("%q %d/%s", ptr.Deref(port.Name, ""), ptr.Deref(port.Port, 0), ptr.Deref(port.Protocol, "TCP")))
			}
		}
		if ports = slices.Compact(ports); !slices.Equal(ports, []string{endpointPorts[service]}) {
			fail("the EndpointSlices of %s have the ports %v, expected [%s]", service, ports, endpointPorts[service])
		}
		switch pods := slices.Sorted(maps.Keys(readyPods(own))); {
		case len(pods) != managers || slices.ContainsFunc(pods, func(pod string) bool { return !strings.HasPrefix(pod, managerName+"-") }):
			fail("the ready pods of %s are %v, expected %d managers", service, pods, managers)
		case firstPods == nil:
			firstService, firstPods = service, pods
		case !slices.Equal(pods, firstPods):
			fail("the ready pods of %s are %v, while those of %s are %v", service, pods, firstService, firstPods)
		}
	}
	return failures
}
