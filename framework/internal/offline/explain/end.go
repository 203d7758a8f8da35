package explain

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/offline/dump"
	"github.com/wireproof/wireproof/framework/internal/offline/workload"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// end is one end of the connection, with what is known of its namespace.
type end struct {
	workload.Workload
	policies                          []networkingv1.NetworkPolicy
	policiesMissing, namespaceMissing bool
}

func readEnd(ctx context.Context, reader client.Reader, reference string) (*end, error) {
	found, err := find(ctx, reader, reference)
	if err != nil {
		return nil, err
	}
	e := &end{Workload: found}

	var namespace corev1.Namespace
	err = reader.Get(ctx, client.ObjectKey{Name: e.Namespace}, &namespace)
	if e.namespaceMissing = dump.IsNotCollected(err); err != nil && !e.namespaceMissing {
		return nil, err
	}
	e.NamespaceLabels = namespace.Labels

	var policies networkingv1.NetworkPolicyList
	err = reader.List(ctx, &policies, client.InNamespace(e.Namespace))
	if missing, ok := errors.AsType[*dump.NotCollectedError](err); ok && (!missing.MustGather || e.HostNetwork) {
		e.policiesMissing = true
	} else if err != nil {
		return nil, fmt.Errorf("cannot tell which policies apply to %s: %w", e.Endpoint, err)
	}
	e.policies = policies.Items
	return e, nil
}

// assumptions lists the gaps in the input about e that bear on the answer.
// direction is the one in which the other end's policies judge e.
func (e *end) assumptions(other *end, direction networkingv1.PolicyType) []string {
	if e.HostNetwork {
		return nil
	}
	var notes []string
	if e.policiesMissing {
		notes = append(notes, fmt.Sprintf("assuming that namespace %s has no NetworkPolicy: the input holds none", e.Namespace))
	}
	if e.namespaceMissing && other.needsNamespaceLabels(direction) {
		notes = append(notes, fmt.Sprintf("assuming that namespace %s has no label but its name: the input lacks its Namespace object", e.Namespace))
	}
	return notes
}

func (e *end) needsNamespaceLabels(direction networkingv1.PolicyType) bool {
	for i := range e.policies {
		spec := &e.policies[i].Spec
		if !netpol.Selects(&spec.PodSelector, e.Labels) {
			continue
		}
		for _, rule := range netpol.Rules(spec) {
			for _, peer := range rule.Peers {
				if rule.Direction == direction && netpol.NeedsNamespaceLabels(peer.NamespaceSelector) {
					return true
				}
			}
		}
	}
	return false
}
