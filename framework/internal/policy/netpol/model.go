package netpol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Policies are policies of any kinds and namespaces, as one plugin reads them. The zero value has none.
type Policies struct {
	// all are in order of tier, priority and name.
	all       []*model
	bySubject Index
	guards    *lru.Cache
	// These are what another plugin would read. unlisted stand for policies that were not to be had.
	plugin   Plugin
	objects  []client.Object
	unlisted []*model
}

// Unread is a policy that selects a pod, or may, and whose effect is not known in full.
type Unread struct {
	Policy result.Object
	Cause  string
}

func (u Unread) String() string {
	return fmt.Sprintf("%s %s is not evaluated: %s", u.Policy.Kind, prose.Join("/", u.Policy.Namespace, u.Policy.Name), u.Cause)
}

type tier int

const (
	adminTier tier = iota - 1
	// namespaceTier has NetworkPolicies and Cilium's two kinds. In it a denial beats an allowance, and there is no other order.
	namespaceTier
	baselineTier
)

type action int

const (
	allow action = iota
	deny
	// pass skips the rest of the tier.
	pass
)

// model is a policy of any kind.
type model struct {
	object   result.Object
	subject  Peers
	tier     tier
	priority int32
	// isolates lists the directions in which what no rule allows is denied.
	isolates []networkingv1.PolicyType
	entries  []entry
	gaps     []gap
}

// entry is one peer of one rule.
type entry struct {
	policy    *model
	rule      result.Rule
	direction networkingv1.PolicyType
	action    action
	reach
	ports Ports
	// note qualifies any answer that the entry gives.
	note string
	// lookups are the patterns of the names whose lookups pass Cilium's DNS proxy.
	lookups []string
	// pool is set where ports has names that are looked up among many pods.
	pool *pool
	// onlyOn, if set, keeps the entry to some of the pods that its policy selects.
	onlyOn *reach
}

// reach is whom an entry matches.
type reach struct {
	peers Peers
	// podsAt matches pods by address. Of those, peers holds only the ones that the site is known to have room for.
	podsAt addresses
	// hostPods matches pods on the host network by their labels. peers holds the nodes of those that the site is known to have.
	hostPods Peers
	// unlisted are those of hostPods that the site would not know of.
	unlisted Peers
	// nodeDoubt says why a node that is in peers may yet not match: the rule holds only some of its addresses.
	nodeDoubt string
	// block is set for a peer that is one.
	block addresses
	// selectsNobody is set for a NetworkPolicy's peer that is a block, and for a rule with no peers.
	selectsNobody bool
	// hostedAPIServer also matches an API server outside the cluster. peers holds only one on the nodes, which stands for both in a set.
	hostedAPIServer bool
	// ownNode, if set, keeps to the node that the subject runs on, or to the others.
	ownNode *bool
	// unsureOnIngress says why a source that is in peers may yet not match.
	unsureOnIngress string
}

// gap is something in a policy that could not be read. With no direction it bears on both.
type gap struct {
	direction networkingv1.PolicyType
	cause     string
}

// notEvaluated is the error for something valid. Any other is one for which a policy is refused or dropped whole.
type notEvaluated struct{ error }

func costsOnlyItsRule(err error) bool { return errors.As(err, &notEvaluated{}) }

// add numbers a rule's peer. place and field are the rule's, and list is the field that holds its peers.
func (m *model) add(e entry, place, field, list string, peer int) {
	e.rule = result.Rule{Policy: m.object, Place: place + ", any peer", Field: field}
	if list != "" {
		e.rule.Place, e.rule.Field = fmt.Sprintf("%s, peer %d", place, peer), fmt.Sprintf("%s.%s[%d]", field, list, peer)
	}
	e.policy = m
	m.entries = append(m.entries, e)
}

// unreadable is a policy of which nothing is known but whom it may select.
func unreadable(object result.Object, subject Peers, cause string) *model {
	return &model{object: object, subject: subject, gaps: []gap{{cause: cause}}}
}

// scope is every pod that a policy could select.
func scope(object result.Object) Peers {
	return podsWith(home(object))
}

func home(object result.Object) []term {
	if object.Namespace == "" {
		return nil
	}
	return inNamespace(object.Namespace)
}

func reading(plugin Plugin, objects []client.Object, unlisted []*model) Policies {
	all := slices.Clone(unlisted)
	indexed := plugin
	indexed.Site.podsNear, indexed.Site.hostPodsNear = NewRoster(plugin.Site.Pods), NewRoster(plugin.Site.HostNetworkPods)
	for _, object := range objects {
		all = append(all, modelsOf(indexed, object)...)
	}
	slices.SortStableFunc(all, func(a, b *model) int {
		return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.priority, b.priority),
			cmp.Compare(a.object.Name, b.object.Name), cmp.Compare(a.object.Kind, b.object.Kind), cmp.Compare(a.object.Namespace, b.object.Namespace))
	})
	subjects := make([]Peers, len(all))
	for i, m := range all {
		subjects[i] = m.subject
	}
	return Policies{all, NewIndex(subjects), lru.New(recentGuards), plugin, objects, unlisted}
}

// ties reports whether the API leaves open which of two entries comes first, where that matters.
func (e *entry) ties(other *entry) bool {
	return e.policy.tier != namespaceTier && e.policy != other.policy && e.action != other.action &&
		e.policy.tier == other.policy.tier && e.policy.priority == other.policy.priority
}

func (e *entry) tie(other *entry) Unread {
	return Unread{e.policy.object, fmt.Sprintf("it has the same priority as %s, and which of the two wins is not defined", other.policy.object.Name)}
}

// peersOf is whom the entry matches on a given subject.
func (r reach) peersOf(subject Endpoint) Peers {
	if r.ownNode == nil {
		return r.peers
	}
	names := oneOf(cmp.Or(subject.NodeName, "the pod's own"))
	if !*r.ownNode {
		names = names.complement()
	}
	return r.peers.Intersect(peersOf(boxOf(nodeClass, term{key{of: nodeName}, names})))
}
