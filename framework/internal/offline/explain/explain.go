// Package explain says whether the policies of a cluster or a dump allow one
// connection, and why.
package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// Connection returns a text whose first word is "allowed" or "denied". The
// first line names the deciding policy and rule, and each further line a thing
// that had to be assumed. from and to are NS/NAME or NS/KIND/NAME, of a pod or
// a workload.
func Connection(ctx context.Context, reader client.Reader, from, to string, port int32, protocol corev1.Protocol) (string, error) {
	if port < 1 || port > 65535 {
		return "", fmt.Errorf("port %d is not between 1 and 65535", port)
	}
	if !slices.Contains([]corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}, protocol) {
		return "", fmt.Errorf("protocol %q is not TCP, UDP or SCTP", protocol)
	}
	source, err := readEnd(ctx, reader, from)
	if err != nil {
		return "", err
	}
	target, err := readEnd(ctx, reader, to)
	if err != nil {
		return "", err
	}

	policies := source.policies
	if target.Namespace != source.Namespace {
		policies = slices.Concat(policies, target.policies)
	} else if source.Name == target.Name && (source.Kind != "Pod" || target.Kind != "Pod") {
		// Only a pod is exempt from policy when it calls itself.
		target.Name += " (another pod)"
	}
	var objects []client.Object
	for i := range policies {
		objects = append(objects, &policies[i])
	}
	lines := []string{netpol.Of(netpol.AsDocumented, objects...).Decide(source.Endpoint, target.Endpoint, port, protocol).String()}
	for _, note := range slices.Concat(
		source.assumptions(target, networkingv1.PolicyTypeIngress),
		target.assumptions(source, networkingv1.PolicyTypeEgress),
	) {
		if !slices.Contains(lines, note) {
			lines = append(lines, note)
		}
	}
	return strings.Join(lines, "\n"), nil
}
