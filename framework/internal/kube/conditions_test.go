package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

func TestConditionsOfEveryShape(t *testing.T) {
	const ready, unready = `{type: Ready, status: "True"}`, `{type: Ready, status: "False"}`
	for _, tc := range []struct{ name, status, want string }{
		{"repeated and agreeing", `conditions: [` + ready + `, ` + ready + `]`, "<nil>"},
		{"repeated, the later one false", `conditions: [` + ready + `, ` + unready + `]`, "has 2 Ready conditions, and the later one is Ready False"},
		{"repeated, the earlier one false", `conditions: [` + unready + `, {type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]`, "an earlier one is Ready False"},
		{"another type", `conditions: [{type: Available, status: "True"}]`, "has no condition Ready, only Available=True"},
		{"a boolean status", `conditions: [{type: Ready, status: true}]`, "<nil>"},
		{"after a time in another form", `conditions: [{type: Synced, lastTransitionTime: yesterday}, ` + ready + `]`, "<nil>"},
		{"a map by type", `conditions: {Ready: {status: "True"}}`, "<nil>"},
		{"a stale generation as a string", `observedGeneration: "6", conditions: [` + ready + `]`, "for generation 6, but is at generation 7"},
		{"a hash for a generation", `observedGeneration: 5d7c9f, conditions: [` + ready + `]`, "<nil>"},
	} {
		objects, err := kube.Decode([]byte("apiVersion: example.com/v1\nkind: Oven\nmetadata: {name: big, generation: 7}\nstatus: {" + tc.status + "}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(kube.HasCondition(objects[0], contract.Condition{Type: "Ready", Status: "True"})); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}
