package party

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// census finds all that parties hold: the pods that run, and those that templates would give. It reads a namespace's workloads once.
type census struct {
	Directory
	read workload.Memo[workload.Namespace]
}

// Workloads reads those of a namespace or, given none, of all that the run may reach. It adds the subject's Jobs and pods that are gone.
func (d Directory) Workloads(ctx context.Context, namespace string) (workload.Namespace, error) {
	var kinds []string
	if d.Run.Confined() {
		// Its rights go no further.
		kinds = append([]string{"Pod", "Job", "CronJob"}, workload.PartyKinds...)
	}
	var all []*workload.Workload
	for _, one := range d.Run.InReach(namespace) {
		found, err := workload.List(ctx, d.Reader, one, kinds...)
		if kube.IgnoreNotCollected(err) != nil {
			return workload.Namespace{}, err
		}
		all = append(all, workload.WithGone(found, d.Shipped, one)...)
	}
	return workload.NewNamespace(slices.DeleteFunc(all, func(w *workload.Workload) bool { return w.Ours })), nil
}

// holding is what one party holds.
type holding struct {
	name string
	own  workload.Ref
	// selector matches its pods, whoever owns them. With none, it has only those of its own workload.
	selector *metav1.LabelSelector
	all      workload.Namespace

	running, templates []*Member
	// given are the pods of templates that it holds, whether or not they run, each under its workload's kind.
	given []workload.Ref
}

func (c *census) of(ctx context.Context, name string) (*holding, error) {
	party := c.Contract.Parties[name]
	namespace := NamespaceOf(party)
	all, err := c.read.Get(namespace, func() (workload.Namespace, error) { return c.Workloads(ctx, namespace) })
	if err != nil {
		return nil, err
	}
	h := &holding{name: name, own: workload.Of(party), all: all}
	h.selector = selectorOf(party, all.Named(h.own))
	var options []client.ListOption
	if party.Pods != nil {
		// The contract has been checked.
		matching, _ := metav1.LabelSelectorAsSelector(party.Pods)
		options = append(options, client.MatchingLabelsSelector{Selector: matching})
	}
	for _, one := range c.Run.InReach(namespace) {
		pods, err := workload.RunningPods(ctx, c.Reader, one, options...)
		if kube.IgnoreNotCollected(err) != nil {
			return nil, err
		}
		for i := range pods {
			c.addRunning(h, &pods[i])
		}
	}
	for _, w := range all.Templates() {
		c.addTemplate(h, w)
	}
	var namespaces workload.Memo[map[string]string]
	for _, member := range slices.Concat(h.running, h.templates) {
		member.Party, member.Anywhere = name, namespace == ""
		member.Endpoint.NamespaceLabels, err = namespaces.Get(member.Endpoint.Namespace, func() (map[string]string, error) {
			return c.labelsOf(ctx, member.Endpoint.Namespace)
		})
		if err != nil {
			return nil, err
		}
	}
	return h, nil
}

// selectorOf returns what makes a pod the party's. Where nothing is asked of a party's policies, others' pods are left alone.
func selectorOf(party contract.Party, own *workload.Workload) *metav1.LabelSelector {
	switch standIn := party.StandIn; {
	case standIn != nil && len(standIn.RealLabels) > 0:
		return &metav1.LabelSelector{MatchLabels: standIn.RealLabels}
	case party.Pods == nil && !party.Restricted, standIn != nil && len(standIn.Labels) == 0:
		return nil
	case party.KeepsPods() && own != nil:
		return own.Selector
	default:
		return party.PodSet().Pods
	}
}

func (c *census) addRunning(h *holding, pod *corev1.Pod) {
	seen := workload.OfPod(pod)
	of := h.all.WorkloadOf(seen)
	if seen.Ours || !c.holds(h, seen.Endpoint, of.Ref(), seen.Owner) {
		return
	}
	member := MemberOf(pod)
	member.Reserved, member.Of, member.Fleeting = declaredPorts(pod), of.Ref(), workload.RunsToCompletion(pod)
	member.Origin = "a real pod"
	if of != seen {
		member.Origin += " of the " + of.Title()
	}
	h.running = append(h.running, member)
}

// addTemplate adds each pod that a workload would give, unless one that will stay is just like it.
func (c *census) addTemplate(h *holding, w *workload.Workload) {
	siblings := slices.DeleteFunc(slices.Clone(h.running), func(member *Member) bool { return member.Of != w.Ref() })
	var now *corev1.Pod
	if len(siblings) > 0 {
		now = siblings[0].Pod
	}
	for _, next := range w.Next(now) {
		isHeld := c.holds(h, next, w.Ref(), w.Owner)
		// The party's pods have a label that their successors will lack, until something gives it to them again.
		dropsOut := !isHeld && now != nil && h.own.Key.Name == "" && !netpol.Selects(h.selector, next.Labels) &&
			!w.SelectedBy(h.selector) && !c.isAnyRestricteds(next)
		if !isHeld && !dropsOut {
			continue
		}
		h.given = append(h.given, givenBy(w, next))
		if slices.ContainsFunc(siblings, func(member *Member) bool { return !member.Fleeting && workload.Alike(next, member.Endpoint) }) {
			continue
		}
		next.IP, next.OtherIP, next.NodeName, next.Assumed = netip.Addr{}, netip.Addr{}, "", c.Stack
		next.Name += " (" + w.Kind + " template)"
		h.templates = append(h.templates, &Member{
			End: result.End{Name: next.String()}, Kind: Template, Endpoint: next, Reserved: numbersOf(next.Ports),
			Of: w.Ref(), OnlyDenials: dropsOut, Origin: "the next pod of the " + w.Title() + ", computed from its template",
		})
	}
}

// holds gives a pod to the party whose workload runs it. Any other pod is of each party that selects it, unless another does so more exactly.
func (c *census) holds(h *holding, pod netpol.Endpoint, owners ...workload.Ref) bool {
	if h.own.Key.Name != "" && slices.Contains(owners, h.own) {
		return true
	}
	if h.selector == nil || !netpol.Selects(h.selector, pod.Labels) {
		return false
	}
	party := c.Contract.Parties[h.name]
	mine := podsIn(NamespaceOf(party), h.selector)
	for name, other := range c.Contract.Parties {
		if other.Workload() != "" && slices.Contains(owners, workload.Of(other)) {
			return false
		}
		if name == h.name || !selects(other, pod) {
			continue
		}
		theirs := podsIn(NamespaceOf(other), selectorOf(other, nil))
		if theirs.Minus(mine).Empty() && !mine.Minus(theirs).Empty() || party.Workload() != "" && other.Restricted {
			return false
		}
	}
	return true
}

// selects reports whether a party that is no workload has a pod by its labels.
func selects(party contract.Party, pod netpol.Endpoint) bool {
	selector := selectorOf(party, nil)
	return party.Workload() == "" && selector != nil && podsIn(NamespaceOf(party), selector).Contains(pod)
}

func (c *census) isAnyRestricteds(pod netpol.Endpoint) bool {
	return slices.ContainsFunc(c.Contract.RestrictedParties(), func(name string) bool { return selects(c.Contract.Parties[name], pod) })
}

func podsIn(namespace string, pods *metav1.LabelSelector) netpol.Peers {
	if namespace == "" {
		return netpol.Pods(nil, pods)
	}
	return netpol.Pods(&metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}, pods)
}

// WithOthers adds to the members of workloads and stand-ins what else they hold: the pods that a restricted party's selector matches,
// whoever owns them, and the next pod of each template.
func (d Directory) WithOthers(ctx context.Context, members Members) (Members, error) {
	c, all := &census{Directory: d}, maps.Clone(members)
	for name, known := range members {
		party, present := d.Contract.Parties[name], Present(known)
		if len(present) == 0 || !party.KeepsPods() && (party.StandIn == nil || !party.Restricted) {
			continue
		}
		h, err := c.of(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("party %s: %w", name, err)
		}
		first := present[0]
		for _, other := range slices.Concat(h.running, h.templates) {
			// In a dump, the members of a workload with no pods are its template's.
			isKnown := other.Kind == Template && other.Of == h.own && !first.Endpoint.IP.IsValid()
			if !isKnown && !slices.ContainsFunc(known, func(member *Member) bool { return member.Kind == RealPod && member.Name == other.Name }) {
				all[name] = append(all[name], other.beside(first, other.Of == h.own))
			}
		}
	}
	return all, nil
}

// beside fits a further member to a party's first. One that lacks a port of that one's is no replica of it, such as a Job with the same labels.
func (m *Member) beside(first *Member, isOwn bool) *Member {
	m.Selector, m.Endpoint.Assumed = first.Selector, first.Endpoint.Assumed
	m.placeLike(first)
	if !isOwn {
		lacks := func(port contract.Port) bool { return !m.Owns(port) }
		isJob := m.Fleeting || m.Of.Kind == "Job" || m.Of.Kind == "CronJob"
		m.OnlyDenials = m.OnlyDenials || isJob || slices.ContainsFunc(numbersOf(first.Endpoint.Ports), lacks)
		m.Origin += ", which the party's labels select"
	}
	return m
}

// placeLike gives a template the node and the addresses of a pod that runs, since a rule may name the pods' block.
func (m *Member) placeLike(pod *Member) {
	if m.Kind == Template {
		m.Node, m.Endpoint.IP, m.Endpoint.OtherIP = pod.Node, pod.Endpoint.IP, pod.Endpoint.OtherIP
	}
}

// Coverage says how much of a cluster or a dump the contract's parties hold.
type Coverage struct {
	// Empty are the restricted parties that have no real pod and no template.
	Empty []string

	given map[workload.Ref]bool
}

// Holds reports whether each pod that a workload would give is some party's.
func (c Coverage) Holds(w *workload.Workload) bool {
	return !slices.ContainsFunc(w.Pods(), func(pod netpol.Endpoint) bool { return !c.given[givenBy(w, pod)] })
}

func givenBy(w *workload.Workload, pod netpol.Endpoint) workload.Ref {
	return workload.Ref{Kind: w.Kind, Key: client.ObjectKey{Namespace: pod.Namespace, Name: pod.Name}}
}

// Coverage counts no pod of wireproof's.
func (d Directory) Coverage(ctx context.Context) (Coverage, error) {
	c, found := &census{Directory: d}, Coverage{given: map[workload.Ref]bool{}}
	for _, name := range slices.Sorted(maps.Keys(d.Contract.Parties)) {
		party := d.Contract.Parties[name]
		if party.Nodes != "" || party.Outside || !d.Reaches(party) {
			continue
		}
		h, err := c.of(ctx, name)
		if err != nil {
			return found, err
		}
		for _, pod := range h.given {
			found.given[pod] = true
		}
		if party.Restricted && len(h.running)+len(h.templates) == 0 && !party.KeepsPods() {
			found.Empty = append(found.Empty, name)
		}
	}
	return found, nil
}
