package egress

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// ErrTooBroad marks a rule that a restricted policy may not hold.
var ErrTooBroad = errors.New("a restricted rule needs both to and ports, unless its ports are exactly TCP 443 and 6443")

func validateRestricted(field string, rules []networkingv1.NetworkPolicyEgressRule) error {
	for i, rule := range rules {
		switch {
		case len(rule.Ports) == 0:
			return fmt.Errorf("spec.%s[%d] has no ports: %w", field, i, ErrTooBroad)
		case len(rule.To) == 0 && !areAPIServerPorts(rule.Ports):
			return fmt.Errorf("spec.%s[%d] has no to: %w", field, i, ErrTooBroad)
		}
	}
	return nil
}

// areAPIServerPorts allows for the one rule that can name no peer: no selector matches the API server.
func areAPIServerPorts(ports []networkingv1.NetworkPolicyPort) bool {
	for _, wanted := range apiServerPorts {
		listed := slices.ContainsFunc(ports, func(given networkingv1.NetworkPolicyPort) bool {
			if given.Protocol == nil {
				given.Protocol = new(corev1.ProtocolTCP)
			}
			return reflect.DeepEqual(given, wanted)
		})
		if !listed {
			return false
		}
	}
	return len(ports) == len(apiServerPorts)
}
