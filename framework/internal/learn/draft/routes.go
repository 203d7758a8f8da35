package draft

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// route is a port that a Service exposes, followed to a workload's own.
type route struct {
	service *corev1.Service
	exposed corev1.ServicePort
	to      *candidate
	port    contract.Port
}

func routesOf(services []corev1.Service, candidates ...*candidate) (routes []route) {
	for _, service := range services {
		for _, exposed := range service.Spec.Ports {
			for _, r := range candidates {
				if port, declared := workload.TargetPort(exposed, r.Endpoint); declared && r.Behind(&service) {
					routes = append(routes, route{&service, exposed, r, port})
				}
			}
		}
	}
	return routes
}

func (r route) serves(hook apihook.Hook) bool {
	return client.ObjectKeyFromObject(r.service) == hook.Service && workload.PortOf(r.exposed) == hook.Port
}
