package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// pair is one connection that the question stands for.
type pair struct{ from, to member }

func (x *explainer) connection(ctx context.Context, from, to *end, asked port) (Answer, error) {
	destinations, err := x.destinations(to, asked)
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	families := x.families(from, to)
	each, elsewhere := make([]Answer, len(families)), make([][]otherAnswer, len(families))
	for i, family := range families {
		each[i], elsewhere[i] = x.connectionOver(ctx, family, from, to, destinations, asked)
		answer.Connections = append(answer.Connections, each[i].Connections...)
	}
	x.noteOtherPlugins(families, elsewhere)
	shown := max(slices.IndexFunc(each, func(one Answer) bool { return one.Verdict == result.Denied }), 0)
	answer.Verdict, answer.Reason = each[shown].Verdict, each[shown].Reason
	if other := len(each) - 1 - shown; each[other].Verdict != answer.Verdict || asked.every() && each[other].Reason != answer.Reason {
		answer.Reason = fmt.Sprintf("over %s %s", families[shown], answer.Reason)
		x.note("the families differ: over %s it is %s %s", families[other], each[other].Verdict, each[other].Reason)
	}
	x.noteServiceAddress(ctx, from, to, asked, answer.Verdict)
	return answer, nil
}

func (x *explainer) connectionOver(ctx context.Context, family corev1.IPFamily, from, to *end, destinations []member, asked port) (Answer, []otherAnswer) {
	pairOf := func(source, target member) pair {
		// Only a pod is exempt from policy when it calls itself.
		if source.Namespace != "" && source.String() == target.String() && (from.Kind != "Pod" || to.Kind != "Pod") {
			target.Name += " (another pod)"
		}
		return x.asCalled(ctx, pair{source, target}).over(family)
	}
	var answer Answer
	var pairs []pair
	for _, source := range from.members {
		for _, target := range destinations {
			p := pairOf(source, target)
			pairs, answer.Connections = append(pairs, p), append(answer.Connections, x.judge(p))
		}
	}
	isDenied := func(c Connection) bool { return c.Verdict == result.Denied }
	chosen := max(slices.IndexFunc(answer.Connections, isDenied), 0)
	shown := answer.Connections[chosen]
	differing := slices.DeleteFunc(slices.Clone(answer.Connections), func(c Connection) bool {
		return c.Verdict == shown.Verdict && (c.Ports == shown.Ports || !asked.every() || to.service != nil || to.members[0].port.number != 0)
	})
	if len(differing) > 0 {
		x.note("that is from %s to %s, and the pods differ: %d of their %d connections are not so, such as from %s to %s, which is %s %s",
			shown.From, shown.To, len(differing), len(pairs), differing[0].From, differing[0].To, differing[0].Verdict, differing[0].Reason)
	} else {
		pairs[chosen] = pairOf(from.underOwnName(pairs[chosen].from), to.underOwnName(pairs[chosen].to))
		shown = x.judge(pairs[chosen])
	}
	answer.Verdict, answer.Reason = shown.Verdict, shown.Reason
	x.noteAssumptions(ctx, pairs[chosen])
	return answer, x.otherAnswers(pairs[chosen])
}

func (x *explainer) judge(p pair) Connection {
	c := Connection{From: p.from.String(), To: p.to.String(), Family: netpol.NameOfFamily(p.from.Endpoint, p.to.Endpoint), Verdict: result.Denied}
	o := x.decide(x.policies, p)
	x.noteUnread(o.Unread)
	if o.Allowed {
		c.Verdict = result.Allowed
	}
	if p.to.port.every() {
		c.Ports, c.Reason = cmp.Or(o.open, "none"), "on "+cmp.Or(o.open, "every port; --port says why")
		return c
	}
	x.noteUnplaced(p, o.Decision)
	_, c.Reason, _ = strings.Cut(o.String(), " ")
	c.Ports, c.Egress, c.Ingress = p.to.port.String(), x.located(o.Egress.Rule), x.located(o.Ingress.Rule)
	return c
}

func (x *explainer) located(rule *result.Rule) *result.Rule {
	if rule != nil && x.Dump != nil {
		rule.Policy.Location = x.Dump.Locate(rule.Policy, rule.Field)
	}
	return rule
}

func (x *explainer) destinations(to *end, asked port) ([]member, error) {
	if to.service != nil {
		return x.behindService(to, asked)
	}
	if asked.every() {
		return to.members, nil
	}
	var all []member
	for _, m := range to.members {
		var found bool
		m.port, found = asked.on(m.Endpoint)
		if !found {
			return nil, fmt.Errorf("%s declares no port named %s; it has %s", m, asked, declaredPorts(m.Endpoint))
		}
		all = append(all, m)
		if asked.name != "" {
			x.note("the port %s of %s is %s", asked.name, to, m.port)
		}
	}
	return all, nil
}

// behindService follows a Service's port, or all of them, to the pods' own.
func (x *explainer) behindService(to *end, asked port) ([]member, error) {
	exposed := slices.DeleteFunc(slices.Clone(to.service.Spec.Ports), func(p corev1.ServicePort) bool {
		return !asked.every() && !asked.matches(p.Name, p.Port, p.Protocol)
	})
	tcp := slices.IndexFunc(exposed, func(p corev1.ServicePort) bool { return workload.OrTCP(p.Protocol) == corev1.ProtocolTCP })
	if tcp >= 0 && !asked.every() {
		exposed = exposed[tcp : tcp+1]
	}
	if len(exposed) == 0 && asked.name != "" {
		exposed = slices.DeleteFunc(slices.Clone(to.service.Spec.Ports), func(p corev1.ServicePort) bool {
			return !asked.matches(p.TargetPort.StrVal, p.Port, p.Protocol)
		})
	}
	if to.service.Spec.ClusterIP == corev1.ClusterIPNone && (asked.name == "" || len(exposed) == 0) {
		x.note("Service %s is headless, so its pods are dialled on their own ports", to)
		return x.destinations(&end{Object: to.Object, members: to.members}, asked)
	}
	var all []member
	var ports []string
	for _, p := range to.service.Spec.Ports {
		ports = append(ports, describePort(p.Name, p.Port, p.Protocol))
	}
	if len(exposed) == 0 {
		return nil, fmt.Errorf("the Service %s has no port %s; it has %s", to, asked, cmp.Or(strings.Join(ports, ", "), "none"))
	}
	for _, p := range exposed {
		var leadsTo []string
		for _, m := range to.members {
			target, found := workload.TargetPort(p, m.Endpoint)
			if m.target != nil {
				target.Number, found = m.target.Port, m.target.Name == p.Name
			}
			if to.isAPIServer && m.port.number != 0 {
				target.Number, found = m.port.number, true
			}
			m.port = port{number: target.Number, protocol: workload.OrTCP(p.Protocol)}
			if found {
				all, leadsTo = append(all, m), append(leadsTo, fmt.Sprintf("%s on %s", m, m.port))
			}
		}
		if len(leadsTo) == 0 {
			return nil, fmt.Errorf("port %d of the Service %s leads nowhere: none of its pods declares the port %s", p.Port, to, p.TargetPort.String())
		}
		x.note("port %d of Service %s leads to %s", p.Port, to, prose.Few(slices.Compact(leadsTo), 3))
	}
	return all, nil
}
