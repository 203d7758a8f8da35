package netpol

import (
	"reflect"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestSelectsAgreesWithKubernetes(t *testing.T) {
	r := seeded()
	for range 300 {
		selector := r.selector()
		reference, err := metav1.LabelSelectorAsSelector(selector)
		if err != nil {
			t.Fatal(err)
		}
		for _, set := range labellings {
			if got := Selects(selector, set); got != reference.Matches(labels.Set(set)) {
				t.Fatalf("%s on %v: got %t", reference, set, got)
			}
		}
	}
}

func TestRegroupingMakesNoDifference(t *testing.T) {
	r := seeded()
	for range 300 {
		spec := r.spec()
		regrouped := *spec.DeepCopy()
		regrouped.Ingress = nil
		for _, rule := range spec.Ingress {
			if len(rule.From) == 0 {
				regrouped.Ingress = append(regrouped.Ingress, rule)
			}
			for peer := range slices.Chunk(rule.From, 1) {
				regrouped.Ingress = append(regrouped.Ingress, networkingv1.NetworkPolicyIngressRule{From: peer, Ports: rule.Ports})
			}
		}
		slices.Reverse(regrouped.Ingress)
		slices.Reverse(regrouped.Egress)
		if lines := Differences(spec, regrouped); len(lines) > 0 {
			t.Fatalf("%s: %q", &spec, lines)
		}
	}
}

func TestDifferencesAreExactlyWhatTrafficShows(t *testing.T) {
	r := seeded()
	outcomes := map[bool]int{}
	for range 60 {
		spec := networkingv1.NetworkPolicySpec{Ingress: r.spec().Ingress}
		verdicts := ingressVerdicts(spec)
		for _, mutant := range Mutants(spec) {
			same := slices.Equal(verdicts, ingressVerdicts(mutant.Spec))
			outcomes[same]++
			if lines := Differences(spec, mutant.Spec); same != (len(lines) == 0) {
				t.Fatalf("%s of %s: same traffic is %t, differences are %q", mutant.Name, &spec, same, lines)
			}
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Errorf("too few cases of one outcome: %v", outcomes)
	}
}

func TestMutantsAreValidDistinctAndStable(t *testing.T) {
	r := seeded()
	for range 200 {
		spec := r.spec()
		before := spec.DeepCopy()
		mutants := Mutants(spec)
		if !reflect.DeepEqual(&spec, before) || !reflect.DeepEqual(mutants, Mutants(spec)) {
			t.Fatalf("%s was changed, or gave other mutants the second time", before)
		}
		names := map[string]bool{}
		for _, mutant := range mutants {
			if names[mutant.Name] || slices.ContainsFunc(Rules(&mutant.Spec), invalid) {
				t.Fatalf("%q is a repeated name or invalid: %s", mutant.Name, &mutant.Spec)
			}
			names[mutant.Name] = true
		}
	}
}

func invalid(rule Rule) bool {
	return slices.Contains(rule.Peers, networkingv1.NetworkPolicyPeer{}) ||
		slices.ContainsFunc(rule.Ports, func(port networkingv1.NetworkPolicyPort) bool {
			if name, named := PortName(port); named {
				return port.EndPort != nil || len(validation.IsValidPortName(name)) > 0
			}
			first, last := portRange(port)
			return first < 1 || last < first || last > maxPort
		})
}
