package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/opening"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Unmet says why no policies can be written that meet a contract exactly, if none can.
type Unmet func(context.Context, *contract.Contract) []string

// Describe drafts a contract that says what a dump's NetworkPolicies open on the workloads of one namespace, or of all.
// It lists those of some platforms that they suit.
func Describe(ctx context.Context, name string, objects *dump.Dump, namespace string, platforms []string, unmet Unmet) (*Draft, error) {
	d := newDraft(name, contract.Install{})
	d.Remarkf("DRAFTED FROM THE POLICIES by `wireproof learn --dump`. It DESCRIBES them, and DOES NOT CHECK them: a copy of a wrong policy passes. " +
		"Keep each path only if the operator needs it, and add those that it lacks.")
	for _, cause := range objects.Unreadable() {
		d.Lackf("some input could not be read: %s", cause)
	}
	for _, gap := range objects.Gaps() {
		d.Lackf("%s", gap.Message)
	}
	in, err := inventory.New(ctx, objects, inventory.Asked{})
	if err != nil {
		return nil, err
	}
	candidates, err := candidatesIn(ctx, objects, namespace)
	if err != nil {
		return nil, err
	}
	all, err := in.Policies(ctx, netpol.AsDocumented)
	if err != nil {
		return nil, err
	}
	for _, r := range candidates {
		r.NamespaceLabels, _ = in.Labels(r.Namespace)
		d.describeWorkload(ctx, in, r)
	}
	if len(d.Parties) == 0 {
		return nil, d.nothingToDescribe(ctx, in)
	}
	d.noteUndrafted(all, candidates)
	parties := slices.DeleteFunc(candidates, func(r *candidate) bool { return r.party == "" })
	if err := d.noteOverlaps(ctx, in, all, parties); err != nil {
		return nil, err
	}
	d.party("stranger", contract.Party{StandIn: &contract.StandIn{Namespace: strangers}}, "Added so that denials are tried: a pod of another namespace.")
	if _, mistakes := d.parsed(); len(mistakes) > 0 {
		d.Incomplete = append(d.Incomplete, mistakes...)
		return d, nil
	}
	d.excusePodsInBlocks(all, all.EnforcedBy(netpol.AsDocumented.At(in.Plugin(ctx).Site)), parties)
	var ofRoles []rolePath
	for _, r := range parties {
		paths, err := d.rolePaths(ctx, objects, r)
		if err != nil {
			return nil, err
		}
		ofRoles = append(ofRoles, paths...)
	}
	return d.onPlatformsThatWork(ctx, ofRoles, all, platforms, unmet), nil
}

// nothingToDescribe gives each reason a line.
func (d *Draft) nothingToDescribe(ctx context.Context, in *inventory.Inventory) error {
	head := fmt.Sprintf("%v: no NetworkPolicy of the dump selects the pods of one", ErrNoSubject)
	// A failure to list them has been met with the policies.
	if others, _ := in.OtherPolicies(ctx); len(others) > 0 {
		head = fmt.Sprintf("only NetworkPolicies are drafted, not a %s, and none in the dump selects the pods of a workload", others[0].GetKind())
	}
	return errors.New(strings.Join(slices.Concat([]string{head}, d.Remarks[1:], d.Incomplete), "\n"))
}

// noteUndrafted names the policies that cannot be read, and those of other kinds that open something.
func (d *Draft) noteUndrafted(policies netpol.Policies, candidates []*candidate) {
	for _, r := range candidates {
		openings, unread := policies.Openings(r.Endpoint)
		for _, policy := range unread {
			d.Lackf("%s", policy)
		}
		for _, one := range openings {
			if one.Rule != nil && one.Rule.Policy.Kind != "NetworkPolicy" {
				d.Lackf("the %s %s opens paths that are not drafted", one.Rule.Policy.Kind, one.Rule.Policy.Name)
			}
		}
	}
}

// parsed reads the draft as any command would. Manifests may hold what no cluster would take.
func (d *Draft) parsed() (read *contract.Contract, mistakes []string) {
	complete := *d
	complete.Incomplete = nil
	read, err := contract.Parse("draft", []byte(complete.YAML()))
	if err == nil {
		return read, nil
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		// The line's number will not be that of the file.
		_, mistake, _ := strings.Cut(line, ": ")
		mistakes = append(mistakes, mistake)
	}
	return nil, mistakes
}

// excusePodsInBlocks leaves pods unjudged where a copied block admits them by their addresses, as some plugins do and no class does.
func (d *Draft) excusePodsInBlocks(byLabels, byAddresses netpol.Policies, parties []*candidate) {
	isBlock := func(name string) bool { return d.Classes[name].CIDR != "" }
	for _, name := range slices.Sorted(maps.Keys(d.Allow)) {
		path := d.Allow[name]
		near, far, direction := &path.From, &path.To, networkingv1.PolicyTypeEgress
		if slices.ContainsFunc(path.From, isBlock) {
			near, far, direction = far, near, networkingv1.PolicyTypeIngress
		} else if !slices.ContainsFunc(path.To, isBlock) {
			continue
		}
		pod := parties[slices.IndexFunc(parties, func(r *candidate) bool { return r.party == (*near)[0] })].Endpoint
		admitted := byAddresses.Open(pod, direction).Minus(byLabels.Open(pod, direction))
		path.Ports = slices.DeleteFunc(slices.Clone(path.Ports), func(port contract.Port) bool {
			return admitted.Intersect(netpol.Between(netpol.Anyone(), opening.PortSet(port))).Empty()
		})
		if len(path.Ports) > 0 {
			*far, path.Reason = []string{d.anyPod()}, "some plugins match pods by a block of allow."+name
			d.Unjudged[name] = path
		}
	}
}

var everyPort = []contract.Port{
	{Number: 1, End: 65535, Protocol: corev1.ProtocolSCTP},
	{Number: 1, End: 65535, Protocol: corev1.ProtocolTCP},
	{Number: 1, End: 65535, Protocol: corev1.ProtocolUDP},
}

func (d *Draft) describeWorkload(ctx context.Context, in *inventory.Inventory, r *candidate) {
	isolates := func(direction networkingv1.PolicyType) bool { return len(in.Isolating(ctx, r.Endpoint, direction)) > 0 }
	if slices.ContainsFunc(netpol.Directions, isolates) {
		d.restrict(r, r.asParty(), "whose pods a NetworkPolicy selects")
	}
	if r.party == "" {
		return
	}
	for _, direction := range netpol.Directions {
		way := strings.ToLower(string(direction))
		along := func(peers []string, ports []contract.Port) contract.Path {
			if direction == networkingv1.PolicyTypeIngress {
				return contract.Path{From: peers, To: []string{r.party}, Ports: ports}
			}
			return contract.Path{From: []string{r.party}, To: peers, Ports: ports}
		}
		if !isolates(direction) {
			path := along(d.anyone(), everyPort)
			path.Reason = "no policy isolates it"
			d.Unjudged[r.party+"-"+way] = path
			d.source("unjudged."+r.party+"-"+way, "No NetworkPolicy isolates its %s, and `wireproof policies` leaves it open while this is here.", way)
		}
		for _, policy := range in.Isolating(ctx, r.Endpoint, direction) {
			for _, rule := range slices.DeleteFunc(netpol.Rules(&policy.Spec), func(rule netpol.Rule) bool { return rule.Direction != direction }) {
				ports := portsOf(rule, r)
				if len(ports) == 0 {
					d.Remarkf("Left out: %s of %s opens nothing on %s, which declares no port of that name.", rule, policy.Name, r.party)
					continue
				}
				peers := d.classesOf(rule, policy)
				if len(peers) == 0 {
					continue
				}
				name := fmt.Sprintf("%s-%s-%s-%d", r.party, way, policy.Name, rule.Index)
				// Another party and policy may add up to the same name.
				for d.Allow[name].From != nil {
					name += "-2"
				}
				d.Allow[name] = along(peers, ports)
				d.source("allow."+name, "Copied from %s of the NetworkPolicy %s, and not checked.", rule, policy.Name)
				if len(rule.Ports) == 0 {
					d.source("allow."+name, "That rule has no ports, so it may also admit ICMP. Policies that are written from this do not.")
				}
			}
		}
	}
}

// portsOf gives ingress the numbers that the pod declares for its names.
func portsOf(rule netpol.Rule, r *candidate) (ports []contract.Port) {
	if len(rule.Ports) == 0 {
		return everyPort
	}
	for _, listed := range rule.Ports {
		port := contract.Port{Protocol: netpol.Protocol(listed)}
		switch name, isNamed := netpol.PortName(listed); {
		case isNamed && rule.Direction == networkingv1.PolicyTypeEgress:
			port.Name = name
		case isNamed:
			if port, isNamed = workload.TargetPort(corev1.ServicePort{Protocol: port.Protocol, TargetPort: *listed.Port}, r.Endpoint); !isNamed {
				continue
			}
		case listed.Port == nil:
			port.Number, port.End = 1, 65535
		default:
			if port.Number = listed.Port.IntVal; ptr.Deref(listed.EndPort, 0) > port.Number {
				port.End = *listed.EndPort
			}
		}
		ports = withPort(ports, port)
	}
	return ports
}

// anyone is not the group everyone, which would also open the path at the other end, for each restricted party there.
func (d *Draft) anyone() []string {
	return []string{
		d.anyPod(), d.class("any-ipv4", contract.Class{CIDR: "0.0.0.0/0"}, forAnyPeer), d.class("any-ipv6", contract.Class{CIDR: "::/0"}, forAnyPeer),
	}
}

const forAnyPeer = "For rules that name no peer."

func (d *Draft) anyPod() string {
	return d.class("any-pod", contract.Class{Pods: &metav1.LabelSelector{}}, forAnyPeer)
}

func (d *Draft) classesOf(rule netpol.Rule, policy *networkingv1.NetworkPolicy) (names []string) {
	if len(rule.Peers) == 0 {
		return d.anyone()
	}
	for _, peer := range rule.Peers {
		if name := placeholderIn(peer); name != "" {
			d.Remarkf("LEFT OUT: the peer of %s of %s in the namespace %q. No namespace can have that name: if it is a placeholder, add the path.",
				rule, policy.Name, name)
			continue
		}
		like, class := classOfPeer(peer, policy.Namespace)
		names = appendUnique(names, "%s", d.class(like, class, "Copied from %s of the NetworkPolicy %s.", rule, policy.Name))
	}
	return names
}

// placeholderIn returns the name that a peer asks its namespace to have, if none can have it.
func placeholderIn(peer networkingv1.NetworkPolicyPeer) string {
	selector := ptr.Deref(peer.NamespaceSelector, metav1.LabelSelector{})
	isName := func(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
	for _, term := range selector.MatchExpressions {
		if term.Key == corev1.LabelMetadataName && term.Operator == metav1.LabelSelectorOpIn && !slices.ContainsFunc(term.Values, isName) {
			return strings.Join(term.Values, ", ")
		}
	}
	if name := selector.MatchLabels[corev1.LabelMetadataName]; !isName(name) {
		return name
	}
	return ""
}

func classOfPeer(peer networkingv1.NetworkPolicyPeer, home string) (like string, class contract.Class) {
	if peer.IPBlock != nil {
		class.CIDR = masked(peer.IPBlock.CIDR)
		for _, hole := range peer.IPBlock.Except {
			class.Except = append(class.Except, masked(hole))
		}
		return "block-" + class.CIDR, class
	}
	class.Pods = cmp.Or(peer.PodSelector, &metav1.LabelSelector{})
	switch selector := peer.NamespaceSelector; {
	case selector == nil:
		class.Namespace = home
	case len(selector.MatchLabels)+len(selector.MatchExpressions) == 1 && selector.MatchLabels[corev1.LabelMetadataName] != "":
		class.Namespace = selector.MatchLabels[corev1.LabelMetadataName]
	case len(selector.MatchLabels)+len(selector.MatchExpressions) > 0:
		class.Namespaces = selector
	}
	like = "pods"
	if values := slices.Sorted(maps.Values(class.Pods.MatchLabels)); len(values) > 0 && Name(values[0]) != "" {
		like = values[0]
	}
	switch {
	case class.Namespace != "":
		return like + "-in-" + class.Namespace, class
	case class.Namespaces != nil:
		return like + "-in-labelled-namespaces", class
	default:
		return like + "-in-any-namespace", class
	}
}

// masked clears the bits past a block's length, which a policy may have and a contract may not.
func masked(block string) string {
	if prefix, err := netip.ParsePrefix(block); err == nil {
		return prefix.Masked().String()
	}
	return block
}
