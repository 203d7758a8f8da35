package operand

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// trait is what one label of an operand says of the next instance's pods.
type trait int

const (
	// constant has the same value there.
	constant trait = iota + 1
	// named has that instance's name in it.
	named
	// chosen has a value that the instance's user chose, or that is seen to differ between instances.
	chosen
	// generated is a hash, a number or a revision.
	generated
)

const (
	nameLabel      = "app.kubernetes.io/name"
	componentLabel = "app.kubernetes.io/component"
	managerLabel   = "app.kubernetes.io/managed-by"
)

// SayingWhat are the labels whose values say, by convention, what a pod is and not which one.
var SayingWhat = []string{nameLabel, "app", "k8s-app", componentLabel, "component", managerLabel}

var (
	// numbered ends in an index, a count or a version.
	numbered = regexp.MustCompile(`(^|[-_.])v?[0-9]+$`)
	// hashLike is a word of hexadecimal digits, or of the letters from which Kubernetes makes names.
	hashLike = regexp.MustCompile(`^([0-9a-f]{7,}|[bcdfghjklmnpqrstvwxz2456789]{5,})$`)
)

func looksGenerated(value string) bool { return numbered.MatchString(value) || hasHash(value) }

func hasHash(value string) bool {
	return slices.ContainsFunc(strings.Split(plain(value), "-"), func(word string) bool {
		const longestWord = 20
		return len(word) > longestWord || hashLike.MatchString(word) && (len(word) > 7 || strings.ContainsAny(word, "0123456789"))
	})
}

// traitsOf leaves out each label that the next instance's pods may not have at all.
func traitsOf(pod *history, instances []*instance) map[string]trait {
	labels := templateLabels(pod)
	traits, lasting := map[string]trait{}, workload.Lasting(labels)
	for key, value := range labels {
		saysWhat := slices.Contains(SayingWhat, key)
		_, lasts := lasting[key]
		switch {
		case !netpol.IsSeenByCilium(key), len(instances) > 0 && (instances[0].labels.Has(key+"="+value) || instances[0].namesKey(key)):
		case lasts && slices.ContainsFunc(instances, func(of *instance) bool { return of.namesValue(key, value) }):
			traits[key] = named
		case !lasts || looksGenerated(value) || !saysWhat && (value == pod.Name || strings.TrimRight(value, "0123456789") != value):
			traits[key] = generated
		case len(instances) > 0 && !saysWhat && (instances[0].texts.Has(value) || hasWords(value, instances[0].GetNamespace())):
			traits[key] = chosen
		default:
			traits[key] = constant
		}
	}
	return traits
}

// namesKey reports whether a label's key is made of the instance's name. An instance may also be named as its kind or its project is.
func (i *instance) namesKey(key string) bool {
	name := i.GetName()
	isUsual := slices.Contains(SayingWhat, key) || strings.HasPrefix(key, "app.kubernetes.io/")
	return !isUsual && hasWords(key, name) && !hasWords(i.GroupVersionKind().Group, name) && !strings.EqualFold(i.GetKind(), name)
}

// namesValue errs towards yes, which costs a label, where no would leave the next instance without a policy.
func (i *instance) namesValue(key, value string) bool {
	switch name := i.GetName(); key {
	case managerLabel:
		return value == name
	case nameLabel, componentLabel:
		return hasWords(value, name) || len(name) > 4 && hasPart(value, name)
	default:
		return hasPart(value, name)
	}
}

// compareInstances corrects what one instance suggests by what several of a kind show.
func compareInstances(operands []Operand) {
	type label struct{ of, key, value string }
	having, holding, isConstant := map[label]sets.Set[types.UID]{}, map[label]sets.Set[types.UID]{}, map[label]bool{}
	each := func(do func(operand Operand, key, pair label)) {
		for _, operand := range operands {
			for key := range operand.traits {
				if len(operand.instances) > 0 {
					do(operand, label{operand.Of, key, ""}, label{operand.Of, key, operand.Labels[key]})
				}
			}
		}
	}
	each(func(operand Operand, key, pair label) {
		uid := sets.New(operand.instances[0].GetUID())
		having[key], holding[pair] = having[key].Union(uid), holding[pair].Union(uid)
		isConstant[pair] = isConstant[pair] || operand.traits[key.key] == constant
	})
	recurs := map[label]bool{}
	each(func(_ Operand, key, pair label) { recurs[key] = recurs[key] || len(holding[pair]) > 1 })
	each(func(operand Operand, key, pair label) {
		switch seen := operand.traits[key.key]; {
		case seen == constant && len(having[key]) > 1 && !recurs[key]:
			operand.traits[key.key] = chosen
		case seen != generated && len(holding[pair]) > 1 && isConstant[pair]:
			operand.traits[key.key] = constant
		}
	})
}

func (o Operand) bearsItsInstancesName() bool {
	return slices.Contains(slices.Collect(maps.Values(o.traits)), named)
}

// OfNextInstance returns the labels that the pod would have if its instance had another name and revision.
func (o Operand) OfNextInstance() map[string]string {
	labels := maps.Clone(o.Labels)
	for key, value := range labels {
		isNamed := func(of *instance) bool { return o.traits[key] != constant && of.namesValue(key, value) }
		if slices.ContainsFunc(o.instances, isNamed) || hasHash(value) {
			labels[key] = "another"
		}
	}
	return labels
}

// selector asks for what the next instance's pods have too. Where that would fit anybody's pods, it adds a key of the operator's own.
// It reports whether the result says whose pods these are.
func (o Operand) selector() (selector *metav1.LabelSelector, telling bool) {
	selector = &metav1.LabelSelector{}
	keys := slices.Sorted(maps.Keys(o.traits))
	exists := func(key string) {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpExists})
	}
	for _, key := range keys {
		switch o.traits[key] {
		case constant:
			metav1.AddLabelToSelector(selector, key, o.Labels[key])
			telling = telling || !anybodys.MatchString(key+"="+o.Labels[key])
		case named:
			exists(key)
			telling = telling || o.isOwnKey(key)
		}
	}
	if at := slices.IndexFunc(keys, o.isOwnKey); !telling && at >= 0 && o.traits[keys[at]] != constant {
		exists(keys[at])
		telling = true
	}
	return selector, telling
}

// anybodys matches a KEY=VALUE that the pods of many programs have.
var anybodys = regexp.MustCompile(`^((app\.kubernetes\.io/)?component|role|tier|env|environment|type|.*/inject|.*/scrape)=|=Helm$`)

// isOwnKey reports whether a label's key has the name of the instance's kind, or the domain of its API group.
func (o Operand) isOwnKey(key string) bool {
	if len(o.instances) == 0 {
		return false
	}
	kind := o.instances[0].GroupVersionKind()
	prefix, _, hasPrefix := strings.Cut(key, "/")
	project, domain, _ := strings.Cut(kind.Group, ".")
	isKubernetes := strings.HasSuffix(prefix, "kubernetes.io") || prefix == "k8s.io" || prefix == "x-k8s.io"
	return !isKubernetes && (hasPart(key, kind.Kind) || hasWords(key, project) || hasPrefix && prefix == domain)
}
