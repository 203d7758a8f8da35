package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// notePolicies says so if the input has none for an end's namespace. A must-gather leaves out whole namespaces, so there it is an error.
func (x *explainer) notePolicies(ctx context.Context, e *end) error {
	if !slices.ContainsFunc(e.members, func(m member) bool { return m.of != nil && !m.HostNetwork }) {
		return nil
	}
	err := x.List(ctx, &networkingv1.NetworkPolicyList{}, client.InNamespace(e.Namespace), client.Limit(1))
	if missing, ok := errors.AsType[*kube.NotCollectedError](err); ok && !missing.MustGather {
		x.note("assuming that namespace %s has no NetworkPolicy: the input holds none", e.Namespace)
	} else if err != nil {
		return fmt.Errorf("cannot tell which policies apply to %s: %w", e, err)
	}
	return nil
}

func (x *explainer) noteUnread(unread []netpol.Unread) {
	for _, policy := range unread {
		x.gaps = result.WithNew(x.gaps, result.Gap{Message: dump.Printable(policy.String()) + "; it may change the answer"})
	}
}

func (x *explainer) noteAssumptions(ctx context.Context, p pair) {
	x.noteEnd(ctx, p.from.Endpoint, networkingv1.PolicyTypeEgress, p.to.Endpoint)
	x.noteEnd(ctx, p.to.Endpoint, networkingv1.PolicyTypeIngress, p.from.Endpoint)
	x.noteObfuscated(ctx, p.from, p.to.Endpoint, networkingv1.PolicyTypeIngress)
	x.noteObfuscated(ctx, p.to, p.from.Endpoint, networkingv1.PolicyTypeEgress)
	if p.to.port.every() {
		return
	}
	decision := x.decide(x.policies, p)
	for _, note := range decision.Notes {
		x.note("%s", note)
	}
	if !p.from.HostNetwork && !p.from.Node {
		return
	}
	if !decision.Ingress.Allowed {
		x.note("a pod always accepts traffic from its own node, and %s is taken to be on another", p.to)
	} else if plain := x.policies.Plugin(); plain.HostNetworkNamespace != nil {
		plain.Name, plain.HostNetworkNamespace = plain.Name+", without OpenShift", nil
		if policies, err := x.Policies(ctx, plain); err == nil && !x.decide(policies, p).Ingress.Allowed {
			x.note("%s is on the host network, whose traffic OpenShift matches to the labels of the namespace %s", p.from, inventory.HostNetworkNamespace)
		}
	}
}

// noteObfuscated speaks only of an address that some policy could look at.
func (x *explainer) noteObfuscated(ctx context.Context, peer member, pod netpol.Endpoint, direction networkingv1.PolicyType) {
	if peer.of == nil || !slices.ContainsFunc(peer.of.Addresses, netpol.IsObfuscated) {
		return
	}
	if others, _ := x.OtherPolicies(ctx); len(others)+len(x.Isolating(ctx, pod, direction)) > 0 {
		x.note("the address of %s is obfuscated (%s), and was assumed to match no ipBlock", peer, peer.of.Addresses[0])
	}
}

// noteEnd names the gaps that bear on how a pod's own policies judge a peer.
func (x *explainer) noteEnd(ctx context.Context, pod netpol.Endpoint, direction networkingv1.PolicyType, peer netpol.Endpoint) {
	if pod.HostNetwork {
		for _, policy := range x.Isolating(ctx, pod, direction) {
			x.note("%s selects %s, but is taken not to apply because that is on the host network, where plugins differ", policy.Name, pod)
		}
	} else if !peer.HostNetwork && x.LacksLabels(ctx, pod, direction, peer.Namespace) {
		x.note("assuming that namespace %s has no label but its name: the input lacks its Namespace object", peer.Namespace)
	}
}

// noteInput passes on what was assumed in reading the objects that the answer rests on.
func (x *explainer) noteInput(ends []*end) {
	if x.Dump == nil {
		return
	}
	for _, gap := range x.Dump.Gaps() {
		if len(gap.Objects) == 0 || slices.ContainsFunc(ends, func(e *end) bool { return e.restsOn(gap.Objects[0]) }) {
			x.gaps = result.WithNew(x.gaps, gap)
		}
	}
	for _, note := range x.Dump.Notes() {
		if slices.ContainsFunc(ends, func(e *end) bool { return e.restsOn(note.About) }) {
			x.note("%s", note.Text)
		}
	}
}

func (e *end) restsOn(object result.Object) bool {
	switch {
	case object.Kind == "":
		return true
	case object.Kind == "Namespace":
		return object.Name == e.Namespace
	case object.Namespace != metav1.NamespaceNone && object.Namespace != e.Namespace:
		return false
	case strings.HasSuffix(object.Kind, "NetworkPolicy"), object.Name == e.Name:
		return true
	default:
		return slices.ContainsFunc(e.members, func(m member) bool { return m.of != nil && m.of.Name == object.Name })
	}
}

// withInputNotes adds what may be why a name was not found.
func (x *explainer) withInputNotes(err error) error {
	x.notes = nil
	x.noteInput([]*end{{}})
	for _, gap := range x.gaps {
		x.note("%s", gap.Message)
	}
	if len(x.notes) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s", err, strings.Join(x.notes, "\n"))
}
