package netpol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/internal/result"
)

// What follows is read as Cilium 1.20 reads it: see ParseToCiliumRule in pkg/k8s/apis/cilium.io/utils,
// RulesToPolicyEntries in pkg/policy/utils, and mergeL4Filter in pkg/policy.

type ciliumSpec struct {
	EndpointSelector  *metav1.LabelSelector `json:"endpointSelector"`
	NodeSelector      *metav1.LabelSelector `json:"nodeSelector"`
	Ingress           []ciliumRule          `json:"ingress"`
	IngressDeny       []ciliumRule          `json:"ingressDeny"`
	Egress            []ciliumRule          `json:"egress"`
	EgressDeny        []ciliumRule          `json:"egressDeny"`
	EnableDefaultDeny struct {
		Ingress *bool `json:"ingress"`
		Egress  *bool `json:"egress"`
	} `json:"enableDefaultDeny"`
	Description ignored `json:"description"`
	Labels      ignored `json:"labels"`
	Log         ignored `json:"log"`
}

// ciliumRule is decoded field by field, so that one that is not evaluated costs only its rule.
type ciliumRule map[string]json.RawMessage

type ciliumPorts struct {
	Ports []struct {
		Port     string `json:"port"`
		EndPort  int32  `json:"endPort"`
		Protocol string `json:"protocol"`
	} `json:"ports"`
	// A proxy enforces these, and the port is open as far as it.
	Rules          ignored `json:"rules"`
	TerminatingTLS ignored `json:"terminatingTLS"`
	OriginatingTLS ignored `json:"originatingTLS"`
	ServerNames    ignored `json:"serverNames"`
	Listener       ignored `json:"listener"`
}

func readCiliumPolicy(plugin Plugin, object result.Object, data []byte) ([]*model, error) {
	var policy struct {
		envelope
		Spec  *ciliumSpec  `json:"spec"`
		Specs []ciliumSpec `json:"specs"`
	}
	if err := decodeStrictly(data, &policy); err != nil {
		return nil, err
	}
	var models []*model
	if policy.Spec != nil {
		models = append(models, policy.Spec.read(object, "", "spec"))
	}
	for i, spec := range policy.Specs {
		models = append(models, spec.read(object, fmt.Sprintf("spec %d, ", i), fmt.Sprintf("specs[%d]", i)))
	}
	if len(models) == 0 {
		return nil, errors.New("it has neither spec nor specs")
	}
	// One fault makes Cilium drop the whole policy, so what one spec lacks bears on the pods of all.
	causes := rejection(policy.Status)
	for _, m := range models {
		for _, g := range m.gaps {
			if g.direction == "" {
				causes = append(causes, g)
			}
		}
	}
	for i, m := range models {
		if len(causes) > 0 {
			models[i] = unreadable(object, m.subject, causes[0].cause)
		}
		for j := range m.entries {
			// Cilium can be set to match a block to nodes or to pods. A denial is not taken to reach further for that.
			if e := &m.entries[j]; len(e.block) > 0 && e.action == allow && plugin.ID == Cilium.ID {
				e.reach = plugin.blockOf(e.block)
			}
		}
	}
	return models, nil
}

// rejection is Cilium's own word that a policy is not in force.
func rejection(status ignored) []gap {
	var reported struct {
		Conditions []struct{ Type, Status, Message string }
	}
	// A status of another shape says nothing.
	_ = json.Unmarshal(status, &reported)
	for _, condition := range reported.Conditions {
		if condition.Type == "Valid" && condition.Status == string(metav1.ConditionFalse) {
			return []gap{{cause: "Cilium rejects it: " + condition.Message}}
		}
	}
	return nil
}

func (s *ciliumSpec) read(object result.Object, place, field string) *model {
	subject, err := s.subject(object)
	if err != nil {
		return unreadable(object, scope(object), place+err.Error())
	}
	m := &model{object: object, subject: subject}
	if len(s.Ingress)+len(s.IngressDeny)+len(s.Egress)+len(s.EgressDeny) == 0 {
		return unreadable(object, subject, place+"Cilium rejects a spec that has no rule")
	}
	for _, list := range []struct {
		name string
		entry
		rules       []ciliumRule
		defaultDeny *bool
	}{
		{"ingress", entry{direction: ingress}, s.Ingress, s.EnableDefaultDeny.Ingress},
		{"ingressDeny", entry{direction: ingress, action: deny}, s.IngressDeny, s.EnableDefaultDeny.Ingress},
		{"egress", entry{direction: egress}, s.Egress, s.EnableDefaultDeny.Egress},
		{"egressDeny", entry{direction: egress, action: deny}, s.EgressDeny, s.EnableDefaultDeny.Egress},
	} {
		if len(list.rules) > 0 && (list.defaultDeny == nil || *list.defaultDeny) {
			m.isolates = append(m.isolates, list.direction)
		}
		for i, rule := range list.rules {
			place := fmt.Sprintf("%s%s rule %d", place, list.name, i)
			if err := rule.addTo(m, list.entry, place, fmt.Sprintf("%s.%s[%d]", field, list.name, i)); costsOnlyItsRule(err) {
				m.gaps = append(m.gaps, gap{list.direction, place + ": " + err.Error()})
			} else if err != nil {
				m.gaps = append(m.gaps, gap{cause: place + ": " + err.Error()})
			}
		}
	}
	return m
}

func (s *ciliumSpec) subject(object result.Object) (Peers, error) {
	switch {
	case (s.EndpointSelector == nil) == (s.NodeSelector == nil):
		return Peers{}, errors.New("it must have either an endpointSelector or a nodeSelector")
	case s.NodeSelector != nil && object.Kind == ciliumKind:
		return Peers{}, errors.New("only a clusterwide policy may have a nodeSelector")
	case s.NodeSelector != nil:
		return Peers{}, nil
	}
	selector := s.EndpointSelector.DeepCopy()
	if object.Namespace != "" {
		// Cilium overwrites this one spelling with the policy's namespace.
		delete(selector.MatchLabels, "k8s:"+namespaceNameLabel)
	}
	terms, reserved, err := endpointTerms(selector)
	if err != nil {
		return Peers{}, fmt.Errorf("endpointSelector: %w", err)
	}
	if slices.ContainsFunc(reserved, func(t term) bool { return !t.values.absent }) {
		return Peers{}, nil
	}
	return podsWith(home(object), terms), nil
}

func (r ciliumRule) addTo(m *model, e entry, place, field string) error {
	var list string
	var reaches []reach
	var toPorts []ciliumPorts
	var skipped error
	selectsNothing := false
	for _, name := range slices.Sorted(maps.Keys(r)) {
		sort, ofPeers := strings.CutPrefix(name, Preposition(e.direction))
		var found []reach
		var err error
		switch {
		case string(r[name]) == "null", name == "authentication" && e.action == allow:
		case name == "toPorts":
			err = decodeStrictly(r[name], &toPorts)
		case name == "toFQDNs" && e.direction == egress && e.action == allow:
			found, err = eachPeer(fqdnPeer)(r[name], m.object)
		case name == "icmps", name == "toServices" && e.direction == egress,
			ofPeers && slices.Contains([]string{"Groups", "Nodes", "Requires"}, sort):
			skipped = notEvaluated{errors.New("it uses " + name)}
		case ofPeers && ciliumPeers[sort] != nil:
			found, err = ciliumPeers[sort](r[name], m.object)
			selectsNothing = selectsNothing || (err == nil && len(found) == 0)
		default:
			return fmt.Errorf("unknown field %q", name)
		}
		switch {
		case costsOnlyItsRule(err):
			skipped = fmt.Errorf("%s: %w", name, err)
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case len(found) > 0 && list != "":
			return fmt.Errorf("%s and %s cannot be combined", list, name)
		case len(found) > 0:
			list, reaches = name, found
		}
	}
	var err error
	if e.ports, err = readCiliumPorts(toPorts); err != nil || skipped != nil || selectsNothing {
		return cmp.Or(err, skipped)
	}
	e.lookups = lookupsIn(toPorts)
	// Ports alone admit anyone, and a rule with neither peers nor ports admits no one.
	if list == "" && len(toPorts) > 0 {
		reaches = []reach{{peers: Anyone()}}
	}
	for i := range reaches {
		e.reach, e.note = reaches[i], ""
		if e.direction == ingress && e.unsureOnIngress != "" {
			// An allowance that may not match hides no opening, but such a denial would.
			e.note = e.unsureOnIngress
			if e.action == deny {
				skipped = notEvaluated{errors.New(e.note)}
				continue
			}
		}
		m.add(e, place, field, list, i)
	}
	return skipped
}
