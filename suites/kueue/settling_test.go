package kueue

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
)

func TestStanding(t *testing.T) {
	at := func(revision int, since string) standing {
		return standingOf(
			decode[appsv1.Deployment](t, fmt.Sprintf(`metadata: {generation: %d, annotations: {%s: "%[1]d"}}`, revision, revisionAnnotation)),
			object(t, `status: {conditions: [{type: Available, status: "True", lastTransitionTime: `+since+`}]}`))
	}
	says(t, "unchanged", at(1, "noon").changeTo(at(1, "noon")), "")
	says(t, "rolled", at(1, "noon").changeTo(at(2, "noon")), "rolled from revision 1 to 2")
	says(t, "flapped between readings", at(1, "noon").changeTo(at(1, "later")), "flapped")
}

func TestCheckReadyReplicas(t *testing.T) {
	kueue := theKueue()
	says(t, "unset", checkReadyReplicas(kueue), "is not set")
	for ready, text := range map[int64]string{1: "is 1, expected 2", 2: ""} {
		kueue.Object["status"] = map[string]any{"readyReplicas": ready}
		says(t, "set", checkReadyReplicas(kueue), text)
	}
}
