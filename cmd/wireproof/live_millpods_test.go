//go:build live

package main

import (
	"strings"
	"testing"
)

func (m liveMill) anotherDeploymentsPodsAreJudged(t *testing.T) {
	image := m.inMill(t, "get", "deployment/wheel", "--output=jsonpath={.spec.template.spec.containers[0].image}")
	t.Cleanup(func() { m.inMill(t, "wait", "pods", "--selector=spare", "--for=delete", "--timeout=2m") })
	m.apply(t, strings.Replace(workloadOf("Deployment", "mill/spare", "spare: 'yes', app: wheel"), "image: mill", "image: "+image, 1))
	m.inMill(t, "rollout", "status", "deployment/spare", "--timeout=3m")
	m.judge(t, "C-NET-2").expect(t, 0)

	m.apply(t, isolating("mill/ajar", "spare: 'yes'", "{ports: [{port: 7070}]}"))
	m.judge(t, "C-NET-2").expectCause(t, 1, "C-NET-2", "mill/spare-.*got through", "allowed by ajar")
}

func (m liveMill) theNextPodIsJudged(t *testing.T) {
	t.Cleanup(func() {
		m.kubectl(t, wheelsPolicy, "replace", "--filename=-")
		m.inMill(t, "label", "pods", "--selector=fenced", "fenced-")
	})
	m.inMill(t, "label", "pods", "--selector=app=wheel", "fenced=yes")
	m.kubectl(t, isolating("mill/wheel", "fenced: 'yes'", grainRule), "replace", "--filename=-")
	m.judge(t, "C-NET-2").expectCause(t, 1, "C-NET-2", "the next pod of the Deployment mill/wheel")
}

func (m liveMill) forgottenWorkloadsAreNamed(t *testing.T) {
	m.kubectl(t, closedStore, "delete", "--filename=-")
	t.Cleanup(func() { m.kubectl(t, closedStore, "create", "--filename=-") })
	m.judge(t, "C-POD-2").expectCause(t, 1, "C-POD-2", "Deployment mill/sack.*no policy restricts it", "CronJob mill/sweep.*no policy restricts it")
}

func (m liveMill) aMistypedLabelDoesNotPass(t *testing.T) {
	judge := func(labels string) ending {
		return m.withParty("sack: {standIn: {namespace: mill, labels: "+labels+", realLabels: "+labels+"}, restricted: true}").judge(t, "C-POD-1")
	}
	judge("{app: sack}").expect(t, 0)
	judge("{app: sacks}").expectCause(t, 3, "C-POD-1", `Deployment mill/sack \(labels app=sack;`)
}
