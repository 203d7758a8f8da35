package contract

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// mistakes gathers all that is wrong with a contract, so that one run shows it all.
type mistakes struct {
	*Contract
	found []error
}

func (m *mistakes) addf(place, format string, args ...any) {
	m.found = append(m.found, spelling.Mistakef(place, format, args...))
}

func (m *mistakes) addAbout(place string, item any, cause string) {
	m.found = append(m.found, &spelling.Mistake{Place: place, Item: item, Cause: cause})
}

func (c *Contract) validate() error {
	m := &mistakes{Contract: c}
	m.label("name", c.Name)
	m.platforms()
	if len(c.Incomplete) > 0 {
		m.addf("incomplete", "%s; learn it again, or add the paths that it lacks and remove this key", strings.Join(c.Incomplete, "; "))
	}
	for name, party := range c.Parties {
		m.party("parties."+name, name, party)
	}
	for name, members := range c.Groups {
		m.notARole("groups."+name, name)
		if _, taken := c.Parties[name]; taken || name == Everyone {
			m.addf("groups."+name, "a party or the built-in group has this name")
		}
		if parties := slices.DeleteFunc(slices.Clone(members), c.isClass); len(parties) > 0 || len(members) == 0 {
			m.parties("groups."+name, parties)
		}
	}
	for name, class := range c.Classes {
		m.class("classes."+name, name, class)
	}
	for name, path := range c.Allow {
		m.allowance("allow."+name, path)
	}
	for name, path := range c.Unjudged {
		m.path("unjudged."+name, path)
		if path.Answer != nil {
			m.addf("unjudged."+name+".answer", "only an allowed path has an answer")
		}
		if path.Reason == "" {
			m.addf("unjudged."+name+".reason", "missing; say why this path is left unjudged")
		}
	}
	m.ports("sweep", c.Sweep...)
	for name, certificate := range c.Certificates {
		m.certificate("certificates."+name, certificate)
	}
	for name := range c.Policies {
		m.namespaced("policies", Name(name))
	}
	m.tls(c.TLS)
	m.conditions("conditions", c.Conditions)
	m.install(c.Install)
	m.lifecycle(c.Lifecycle)
	if len(c.RestrictedParties())+len(c.Allow)+len(c.Certificates)+len(c.Conditions)+len(c.Policies) == 0 && !c.namesASubject() {
		m.addf("parties", "this contract would check nothing: mark a party restricted, "+
			"or give install.manifests or install.operator, or add a path, policy, certificate or condition")
	}
	if len(c.RestrictedParties()) > 0 && len(c.Expand(Everyone)) < 2 {
		m.addf("parties", "a restricted party needs another party to be tried against, such as a standIn")
	}
	return m.err()
}

func (m *mistakes) err() error {
	slices.SortFunc(m.found, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(m.found...)
}

// RestrictedParties returns the parties whose traffic is denied unless allowed.
func (c *Contract) RestrictedParties() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Parties)), func(name string) bool { return !c.Parties[name].Restricted })
}

func (m *mistakes) party(place, name string, party Party) {
	m.label(place, name)
	m.notARole(place, name)
	if name == Everyone {
		m.addf(place, "this name is that of the built-in group")
	}
	kinds := []bool{
		party.Deployment != "", party.DaemonSet != "", party.StatefulSet != "", party.Job != "", party.CronJob != "",
		party.Pods != nil, party.StandIn != nil, party.Nodes != "", party.Outside,
	}
	if len(slices.DeleteFunc(kinds, func(set bool) bool { return !set })) != 1 {
		m.addf(place, "needs exactly one of deployment, daemonSet, statefulSet, job, cronJob, pods, standIn, nodes and outside")
	}
	if workload := party.Workload(); workload != "" {
		m.namespaced(place, workload)
	}
	if selector := party.Selector; selector != nil && (party.Workload() == "" || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0) {
		m.addf(place+".selector", "is that of a deployment or another workload, and needs matchLabels or matchExpressions")
	}
	m.selector(place, "selector", party.Selector)
	m.selectedPods(place, party)
	if party.Nodes != "" && party.Nodes != ControlPlane && party.Nodes != Workers {
		m.addf(place+".nodes", "%q is neither %s nor %s", party.Nodes, ControlPlane, Workers)
	}
	if party.Restricted && (party.Nodes != "" || party.Outside) {
		m.addf(place+".restricted", "a NetworkPolicy restricts only pods")
	}
	if party.Optional && party.Restricted {
		m.addf(place+".optional", "a restricted party must be there")
	}
	m.ports(place+".serves", party.Serves...)
	for i, service := range party.Services {
		at := fmt.Sprintf("%s.services[%d]", place, i)
		m.namespaced(at+".name", service.Name)
		m.ports(at+".target", service.Target)
		m.cause(at+".port", validation.IsValidPortNum(int(service.Port)))
	}
	if party.StandIn != nil {
		m.standIn(place+".standIn", *party.StandIn)
	}
}

func (m *mistakes) selectedPods(place string, party Party) {
	m.selector(place, "pods", party.Pods)
	switch {
	case party.Namespace != "" && party.Pods == nil:
		m.addf(place+".namespace", `goes with pods; "pods: {}" is every pod of the namespace`)
	case party.Namespace != "":
		m.label(place+".namespace", party.Namespace)
	case party.Pods != nil && !needsALabel(party.Pods):
		m.addf(place+".pods", "would select others' pods all over the cluster: name a label that they have, or give a namespace")
	}
}

func needsALabel(selector *metav1.LabelSelector) bool {
	return len(selector.MatchLabels) > 0 || slices.ContainsFunc(selector.MatchExpressions, func(term metav1.LabelSelectorRequirement) bool {
		return term.Operator == metav1.LabelSelectorOpIn || term.Operator == metav1.LabelSelectorOpExists
	})
}

func (m *mistakes) standIn(place string, standIn StandIn) {
	m.label(place+".namespace", standIn.Namespace)
	for name, port := range standIn.Ports {
		m.cause(place+".ports."+name, validation.IsValidPortName(name))
		m.ports(place+".ports."+name, port)
	}
	m.cause(place+".replicas", validation.IsInRange(standIn.Replicas, 0, 10))
	for key, labels := range map[string]map[string]string{
		"labels":          standIn.Labels,
		"namespaceLabels": standIn.NamespaceLabels,
		"realLabels":      standIn.RealLabels,
	} {
		for _, wrong := range metavalidation.ValidateLabels(labels, field.NewPath(place, key)) {
			m.addAbout(wrong.Field, wrong.BadValue, wrong.ErrorBody())
		}
	}
	// Stand-ins in one namespace share its labels, so a near miss there would not be one.
	for name, other := range m.Parties {
		for key, value := range standIn.NamespaceLabels {
			if other.StandIn == nil || other.StandIn.Namespace != standIn.Namespace {
				break
			}
			if theirs, set := other.StandIn.NamespaceLabels[key]; set && theirs != value {
				m.addf(place+".namespaceLabels", "%s is %q here, and %q for the party %s in the same namespace", key, value, theirs, name)
			}
		}
	}
}

// peerNames are the names that a path may use.
func (m *mistakes) peerNames() []string {
	names := slices.Concat(slices.Sorted(maps.Keys(m.Parties)), slices.Sorted(maps.Keys(m.Classes)), slices.Sorted(maps.Keys(m.Groups)))
	if m.HasRoles() {
		names = append(names, roles...)
	}
	return append(names, Everyone)
}

func (m *mistakes) parties(place string, names []string) {
	if len(names) == 0 {
		m.addf(place, "names no party")
	}
	for _, name := range names {
		switch _, known := m.Parties[name]; {
		case known || m.IsRole(name):
		case slices.Contains(roles, name):
			m.addf(place, "there is no party %q: it is built in from \"version: %d\"", name, rolesVersion)
		default:
			m.addf(place, "there is no party %q%s", name, nearestOrAll(name, "names", m.peerNames()))
		}
	}
}

// workload checks the name of a party that must be one, and says what follows if it is not.
func (m *mistakes) workload(place, name, otherwise string) {
	m.parties(place, []string{name})
	if party, known := m.Parties[name]; (known || m.IsRole(name)) && !party.KeepsPods() {
		m.addf(place, "%q is no deployment, daemonSet or statefulSet, so %s", name, otherwise)
	}
}

func (m *mistakes) ports(place string, ports ...Port) {
	for _, port := range ports {
		switch {
		case port.malformed != "":
			m.addAbout(place, port.written, port.malformed)
		case !port.Single():
			m.addAbout(place, port, notAPort(port.String()).Error())
		case port.Number == 0:
			m.addf(place, "missing")
		}
	}
}

func (m *mistakes) conditions(place string, conditions []Condition) {
	for i, condition := range conditions {
		at := fmt.Sprintf("%s[%d]", place, i)
		if slices.Contains([]string{condition.APIVersion, condition.Kind, string(condition.Name), condition.Type}, "") {
			m.addf(at, "needs apiVersion, kind, name and type")
		}
		if !slices.Contains([]string{"True", "False", "Unknown"}, condition.Status) {
			m.addf(at+".status", `is %q, and must be "True", "False" or "Unknown"`, condition.Status)
		}
	}
}

func (m *mistakes) namespaced(place string, name Name) {
	key := name.Key()
	if len(validation.IsDNS1123Label(key.Namespace))+len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		m.addf(place, "%q is not NAMESPACE/NAME", name)
	}
}

func (m *mistakes) label(place, name string) {
	if len(validation.IsDNS1123Label(name)) > 0 {
		m.addf(place, "%q is not a name of up to 63 lower-case letters, digits and hyphens", name)
	}
}

func (m *mistakes) cause(place string, causes []string) {
	if len(causes) > 0 {
		m.addf(place, "%s", causes[0])
	}
}
