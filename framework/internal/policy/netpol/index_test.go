package netpol

import (
	"fmt"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestIndexesMissNothing(t *testing.T) {
	r := seeded()
	endpoints := []Endpoint{{Name: "host", External: true}, {Name: "node", Node: true}}
	for _, namespace := range []string{"one", "two", "three"} {
		for _, podLabels := range labellings {
			for _, namespaceLabels := range labellings {
				endpoints = append(endpoints, Endpoint{Namespace: namespace, Name: fmt.Sprint(len(endpoints)), Labels: podLabels, NamespaceLabels: namespaceLabels})
			}
		}
	}
	var sets []Peers
	for range 300 {
		names := term{key{of: namespaceName}, pick(r, present, oneOf("one"), oneOf("one", "two"), oneOf("two").complement())}
		some := podsWith([]term{names}, termsOf(namespaceLabel, r.selector()), termsOf(podLabel, r.selector()))
		sets = append(sets, some.Union(pick(r, Peers{}, Peers{}, Outside(), AllNodes(), Pods(nil, r.selector()))))
	}
	index, roster := NewIndex(sets), NewRoster(endpoints)
	for i, peers := range sets {
		near := roster(peers)
		for _, e := range endpoints {
			inRoster := slices.ContainsFunc(near, func(other Endpoint) bool { return other.Name == e.Name })
			if inIndex := slices.Contains(index.MayHold(e), i); peers.Contains(e) && (!inIndex || !inRoster) {
				t.Fatalf("%#v is in %s; the index finds that: %t, and the roster: %t", e, peers, inIndex, inRoster)
			}
		}
	}
}

func TestIndexesPassOverALabelThatAllShare(t *testing.T) {
	var sets []Peers
	var pods []Endpoint
	for i := range 100 {
		labels := map[string]string{"a-tier": "web", "app": fmt.Sprint("app", i), "zone": "north"}
		sets = append(sets, Pods(nil, &metav1.LabelSelector{MatchLabels: labels}))
		pods = append(pods, Endpoint{Namespace: "shop", Labels: labels})
	}
	if found := NewIndex(sets).MayHold(pods[7]); !slices.Equal(found, []int{7}) {
		t.Errorf("the index finds %v", found)
	}
	if found := NewRoster(pods)(sets[7]); len(found) != 1 {
		t.Errorf("the roster finds %d pods", len(found))
	}
}

func TestAPodIsJudgedAnewOnceItsLabelsChange(t *testing.T) {
	policies := documented(policy("shop", "closed", networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
	}))
	pod := Endpoint{Namespace: "shop", Name: "pod", Labels: map[string]string{}}
	for _, app := range []string{"db", "web", "db"} {
		pod.Labels["app"] = app
		if got := policies.Decide(Endpoint{External: true}, pod, 80, "TCP"); got.Allowed != (app == "web") {
			t.Errorf("with app=%s: %s", app, got)
		}
	}
}
