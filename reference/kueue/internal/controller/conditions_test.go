package controller

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	withCertManager = " CertManagerAvailable=True/CertManagerInstalled"
	healthy         = "Available=True/AllReplicasReady Progressing=False/AsExpected Degraded=False/AsExpected" + withCertManager
	rolling         = "Available=True/AllReplicasReady Progressing=True/Reconciling Degraded=False/AsExpected" + withCertManager
	short           = "Available=False/NotEnoughReplicas Progressing=True/Reconciling Degraded=True/UnavailableReplicas" + withCertManager
	oldProfile      = "Available=False/UnsupportedTLSProfile Progressing=False/UnsupportedTLSProfile Degraded=True/UnsupportedTLSProfile" + withCertManager
	noCertManager   = "Available=False/MissingDependency Progressing=False/MissingDependency Degraded=True/MissingDependency" +
		" CertManagerAvailable=False/MissingDependency"
)

func summary(conditions []metav1.Condition) string {
	var parts []string
	for _, c := range conditions {
		parts = append(parts, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
	}
	return strings.Join(parts, " ")
}

func TestConditions(t *testing.T) {
	manager := func(observed int64, total, updated, ready int32) *appsv1.Deployment {
		return &appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Generation: 2},
			Spec:       appsv1.DeploymentSpec{Replicas: new(int32(2))},
			Status:     appsv1.DeploymentStatus{ObservedGeneration: observed, Replicas: total, UpdatedReplicas: updated, ReadyReplicas: ready},
		}
	}
	settled := manager(2, 2, 2, 2)
	for name, test := range map[string]struct {
		seen observation
		want string
	}{
		"healthy":              {observation{deployment: settled}, healthy},
		"no Deployment":        {observation{}, short},
		"one replica ready":    {observation{deployment: manager(2, 2, 2, 1)}, short},
		"no replica ready":     {observation{deployment: manager(2, 2, 2, 0)}, short},
		"change not yet seen":  {observation{deployment: manager(1, 2, 2, 2)}, rolling},
		"only old pods":        {observation{deployment: manager(2, 2, 0, 2)}, rolling},
		"an old pod remains":   {observation{deployment: manager(2, 3, 2, 2)}, rolling},
		"cert-manager missing": {observation{deployment: settled, certManagerMissing: true}, noCertManager},
		"unsupported profile":  {observation{deployment: settled, unsupportedTLS: errors.New("old")}, oldProfile},
		"an apply fails": {
			observation{deployment: settled, failure: errors.New("forbidden")},
			"Available=True/AllReplicasReady Progressing=False/AsExpected Degraded=True/ReconcileFailed" + withCertManager,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(test.seen.conditions()); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}
