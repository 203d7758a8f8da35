package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// AddOperands restricts each group of operands that a selector can name, and allows what their objects imply. It comes before AddSeen.
func (s *Survey) AddOperands(ctx context.Context, found operand.Findings) error {
	s.operands = found.Groups
	for _, doubt := range found.Doubts {
		s.Remarkf("NOT RESTRICTED, since it is not known whether they are operands: %s.", doubt)
	}
	var added []*candidate
	for _, group := range found.Groups {
		isLeftOpen := func(one operand.Operand) bool { return !s.isRestricted(flows.End{Pod: one.Pod}) }
		if group.Unfit == "" {
			added = append(added, s.restrictGroup(group)...)
		} else if slices.ContainsFunc(group.Operands, isLeftOpen) {
			s.Remarkf("Operands are NOT RESTRICTED: pods of %s, since %s.", group.Of(), group.Unfit)
		}
	}
	s.candidates = slices.Concat(added, s.candidates)
	s.routes = append(s.routes, routesOf(s.footprint.Services, added...)...)
	return errors.Join(s.addRoles(ctx), s.addHooks(ctx), s.addMetrics(ctx))
}

// restrictGroup returns a candidate for each pod, since they may differ in their accounts and ports.
func (s *Survey) restrictGroup(group *operand.Group) (added []*candidate) {
	where := "in each namespace in which an instance is made"
	if slices.Contains(s.footprint.Namespaces, group.Namespace) {
		where = "in the operator's namespace, " + group.Namespace
	} else if group.Namespace != "" {
		where = "in the namespace " + group.Namespace + ", where the operator runs them"
	}
	like := group.Name()
	if _, isTaken := s.Parties[Name(like)]; isTaken {
		like += "-operand"
	}
	name := s.party(like, contract.Party{Namespace: group.Namespace, Pods: group.Selector, Restricted: true},
		"Operands: the pods of %s, by the labels that the next will have too. Their policy belongs %s.", group.Of(), where)
	for _, one := range group.Operands {
		pod := workload.OfPod(one.Pod)
		pod.Annotations = one.Annotations
		added = append(added, &candidate{Workload: pod, party: name, group: group})
	}
	return added
}

// groupOf returns the operands that a pod is one of.
func (s *Survey) groupOf(pod *corev1.Pod) *operand.Group {
	for _, group := range s.operands {
		if slices.ContainsFunc(group.Operands, func(one operand.Operand) bool { return one.UID == pod.UID }) {
			return group
		}
	}
	return nil
}

// isWithInstances reports whether a pod is of a party that is wherever an instance is made.
func (s *Survey) isWithInstances(end flows.End) bool {
	r := s.candidateOf(end.Pod)
	return r != nil && r.group != nil && r.group.Namespace == ""
}

// usesOf names the ends of a connection. What an operand does in its own namespace, the next instance does in its own.
func (s *Survey) usesOf(call flows.Connection) []use {
	one := use{s.callerOf(call), s.targetOf(call), call}
	from, to := s.isWithInstances(call.From), s.isWithInstances(call.To)
	switch isBeside := call.From.Namespace == call.To.Namespace; {
	case from && to && !isBeside:
		// A path between two such parties keeps to a namespace.
		return []use{{one.from, s.inAnyNamespace(one.to), call}, {s.inAnyNamespace(one.from), one.to, call}}
	case from && isBeside && s.candidateOf(call.To.Pod) == nil:
		one.to = besideInstances(one.to)
	case to && isBeside && s.candidateOf(call.From.Pod) == nil:
		one.from = besideInstances(one.from)
	}
	return []use{one}
}

func (s *Survey) inAnyNamespace(operands peer) peer {
	return peer{
		name: operands.name + "-in-any-namespace", class: &contract.Class{Pods: s.Parties[operands.name].Pods},
		source: "Seen: operands that talk to those of another namespace. Whoever may make a pod with these labels is in this class.",
	}
}

// besideInstances makes a party of a class of pods, which keeps it to the namespace of each instance. That takes some label.
func besideInstances(p peer) peer {
	if p.class == nil || p.class.Pods == nil || len(p.class.Pods.MatchLabels)+len(p.class.Pods.MatchExpressions) == 0 {
		return p
	}
	source := "Seen: pods beside an instance. They stand for those with these labels in the namespace of each."
	if len(p.class.Pods.MatchLabels) == 0 {
		source += " " + isWide
	}
	return peer{name: cmp.Or(p.what, p.name), party: &contract.Party{Pods: p.class.Pods, Optional: true}, source: source}
}

// remarkOnOperands says what two instances may do to each other, and which declared ports stay closed.
func (s *Survey) remarkOnOperands() {
	isOperands := func(name string) bool { return s.Parties[name].Pods != nil && s.Parties[name].Restricted }
	for _, r := range s.restricted() {
		if r.group == nil {
			continue
		}
		var called, byMembers []contract.Port
		for _, path := range slices.Collect(maps.Values(s.Allow)) {
			if path.To[0] == r.party {
				called = withPort(called, path.Ports...)
			}
			if path.To[0] == r.party && isOperands(path.From[0]) {
				byMembers = withPort(byMembers, path.Ports...)
			}
		}
		for _, declared := range r.Ports {
			if port := (contract.Port{Number: declared.ContainerPort, Protocol: workload.OrTCP(declared.Protocol)}); !slices.Contains(called, port) {
				s.source("parties."+r.party, "Nobody called %s, so it is closed, though they declare it.", port)
			}
		}
		if r.group.OfInstances() && len(byMembers) > 0 {
			s.source("parties."+r.party, "No policy for every instance can tell two apart, so another's operands in the same namespace may call %s too.",
				inWords(byMembers))
		}
		// The pods come in no stable order.
		slices.Sort(s.sources["parties."+r.party][1:])
	}
}

func inWords(ports []contract.Port) string {
	var words []string
	for _, port := range ports {
		words = append(words, fmt.Sprint(port))
	}
	return prose.List(words, "and")
}
