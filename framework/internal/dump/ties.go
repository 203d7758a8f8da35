package dump

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// ties are what decides which other parts a part is installed with, or in place of.
type ties struct {
	// pods has the labels of each workload's pods, by namespace.
	pods map[string][]map[string]string
	// namespaces are those that it has any object in or of, or a webhook to.
	namespaces sets.Set[string]
	// isClusterWide is set by a policy for all namespaces.
	isClusterWide bool
	// subjects are the pods that its policies protect, and unmet those that it selects in any way and does not have.
	subjects, unmet []selection
	// hasParty is set by a workload of Input.Together.
	hasParty bool

	// A part is a rival of another if it shuns one of the other's claims. The two are never in one unit.
	claims, shuns []string
	rivals        sets.Set[*part]
}

type selection struct {
	by       reference
	selector *metav1.LabelSelector
}

func (s selection) selectsAny(pods []map[string]string) bool {
	return slices.ContainsFunc(pods, func(labels map[string]string) bool { return netpol.Selects(s.selector, labels) })
}

func (p *part) hasPods() bool { return len(p.pods) > 0 }

func (p *part) hasRivals() bool { return len(p.rivals) > 0 }

// tie works out the ties of all parts.
func tie(parts []*part) {
	claimants := map[string][]*part{}
	for _, p := range parts {
		p.findTies()
		for _, claim := range p.claims {
			claimants[claim] = append(claimants[claim], p)
		}
	}
	for _, p := range parts {
		for _, claim := range p.shuns {
			p.rivals.Insert(claimants[claim]...)
		}
		p.rivals.Delete(p)
	}
}

// serviceNamespace is in the JSON of a webhook, an APIService or a CRD.
var serviceNamespace = regexp.MustCompile(`"service":\{[^}]*"namespace":"([^"]+)"`)

func (o *object) calledNamespaces() (names []string) {
	for _, match := range serviceNamespace.FindAllSubmatch(o.json(), -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func (p *part) findTies() {
	p.ties = ties{pods: map[string][]map[string]string{}, namespaces: sets.New[string](), rivals: sets.New[*part]()}
	hasWorkloads := p.holds(isWorkload)
	var selections []selection
	for ref, o := range p.all() {
		p.namespaces.Insert(ref.namespace)
		switch {
		case isWorkload(ref.Kind):
			p.pods[ref.namespace] = append(p.pods[ref.namespace], podLabels(o))
			p.hasParty = p.hasParty || slices.Contains(p.input.Together, types.NamespacedName{Namespace: ref.namespace, Name: ref.name})
			p.claim(ref, o)
		case ref.Kind == "Namespace":
			p.namespaces.Insert(ref.name)
		case ref.namespace == "" && isPolicy(ref.Kind):
			p.isClusterWide = true
		case ref.namespace == "" && affectsVerdicts(ref.Kind):
			p.namespaces.Insert(o.calledNamespaces()...)
		case ref.Kind == "Service" || isPolicy(ref.Kind):
			selections = append(selections, p.selectionsOf(ref, o)...)
		}
		if isPolicy(ref.Kind) && !hasWorkloads {
			p.claim(ref, o)
		}
	}
	p.unmet = slices.DeleteFunc(selections, func(s selection) bool { return s.selector.Size() == 0 || s.selectsAny(p.pods[s.by.namespace]) })
}

// claim makes rivals of the parts that have an object of one name, unless each says that it is for another namespace.
// So it does of those that make it from one manifest, as overlays do.
func (p *part) claim(ref reference, o *object) {
	exact, origin := ref.String(), fmt.Sprint(o.file.location, ":", o.line, " ", ref.Kind)
	somewhere, anywhere := "somewhere "+ref.Kind+" "+ref.name, "anywhere "+ref.Kind+" "+ref.name
	p.claims, p.shuns = append(p.claims, exact, origin, somewhere), append(p.shuns, exact, origin, anywhere)
	if p.assumesNamespace {
		p.claims, p.shuns = append(p.claims, anywhere), append(p.shuns, somewhere)
	}
}

func podLabels(o *object) (labels map[string]string) {
	var u unstructured.Unstructured
	_ = fill(&u, o.json())
	for _, at := range []string{"spec.jobTemplate.spec.template.metadata.labels", "spec.template.metadata.labels", "metadata.labels"} {
		if labels, _, _ = unstructured.NestedStringMap(u.Object, strings.Split(at, ".")...); labels != nil {
			break
		}
	}
	return labels
}

// selectionsOf returns what a Service or a policy selects in its own namespace. Each was decoded once before.
func (p *part) selectionsOf(ref reference, o *object) (all []selection) {
	if ref.Kind == "Service" {
		var service corev1.Service
		_ = fill(&service, o.json())
		return []selection{{ref, &metav1.LabelSelector{MatchLabels: service.Spec.Selector}}}
	}
	// A policy of another kind is taken to protect any pod.
	var policy networkingv1.NetworkPolicy
	if ref.GroupKind == networkPolicy {
		_ = fill(&policy, o.json())
	}
	subject := selection{ref, &policy.Spec.PodSelector}
	p.subjects = append(p.subjects, subject)
	for _, rule := range netpol.Rules(&policy.Spec) {
		for _, peer := range rule.Peers {
			if peer.PodSelector != nil && peer.NamespaceSelector == nil {
				all = append(all, selection{ref, peer.PodSelector})
			}
		}
	}
	return append(all, subject)
}

// bearsOn reports whether a part has objects among the pods of another. Packages, and variants from different folders,
// are not in one namespace just because it was assumed for both.
func (p *part) bearsOn(other *part) bool {
	areStrangers := p.hasRivals() && other.hasRivals() && path.Dir(path.Clean(p.name)) != path.Dir(path.Clean(other.name))
	isCertain := !p.hasPods() || !p.assumesNamespace && !other.assumesNamespace || !p.isPackage && !other.isPackage && !areStrangers
	for namespace, pods := range other.pods {
		protects := func(s selection) bool { return s.by.namespace == namespace && s.selectsAny(pods) }
		isPlaced := !p.assumesNamespace || p.input.Namespace != "" || namespace != p.namespace
		if p.isClusterWide || p.namespaces.Has(namespace) && isCertain || isPlaced && slices.ContainsFunc(p.subjects, protects) {
			return true
		}
	}
	return false
}

// needs reports whether a part selects pods that it lacks, and that another has.
func (p *part) needs(other *part) bool {
	return slices.ContainsFunc(p.unmet, func(s selection) bool { return s.selectsAny(other.pods[s.by.namespace]) })
}
