//go:build live

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const wholeMill = `version: 3
name: mill
install: {namespace: mill, manifests: [manifests.yaml], images: {mill: mill}}
parties:
  setup: {job: mill/setup, restricted: true}
  sweep: {cronJob: mill/sweep, restricted: true}
  stones: {pods: {matchLabels: {app: stones}}, restricted: true}
  farmer: {standIn: {namespace: mill, labels: {app: farmer}}}
allow:
  grain: {from: [farmer], to: [setup, sweep, stones], ports: [7070]}
`

func jobsCronJobsAndSelectedPodsAreJudged(t *testing.T, cluster liveCluster) {
	g, folder := NewWithT(t), filepath.Dir(built(t, "mill"))

	// The Job is gone before any spec runs, and the CronJob never runs. The folder's name keeps an earlier install from being reused.
	setup := workloadOf("Job", "mill/setup, annotations: {from: "+folder+"}", "app: setup")
	brief := strings.NewReplacer("image: mill", "image: mill, args: [end]", "spec: {template", "spec: {ttlSecondsAfterFinished: 0, template")
	objects := brief.Replace(setup) + workloadOf("CronJob", "mill/sweep", "app: sweep") + workloadOf("Deployment", "mill/stones", "app: stones")
	parties := []string{"setup", "sweep", "stones"}
	for _, name := range parties {
		objects += isolating("mill/"+name, "app: "+name, grainRule)
	}
	g.Expect(os.WriteFile(filepath.Join(folder, "manifests.yaml"), []byte(objects), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(folder, "contract.yaml"), []byte(wholeMill), 0o600)).To(Succeed())
	t.Cleanup(func() { cluster.kubectl(t, "", "delete", "namespace", "mill", "--ignore-not-found") })
	run := func() ending {
		return wireproof(t, "", "run", "--name", cluster.name, "--contract", filepath.Join(folder, "contract.yaml"),
			"--focus=C-NET-", "--focus=C-POD-", "--strict")
	}
	run().expect(t, 0)

	wider := ""
	for _, name := range parties {
		wider += isolating("mill/wider-"+name, "app: "+name, "{ports: [{port: 9999}]}")
	}
	cluster.apply(t, wider)
	ended := run()
	ended.expect(t, 1)
	for _, how := range []string{"made from .* the Job mill/setup", "made from .* the CronJob mill/sweep", "a real pod of the Deployment"} {
		g.Expect(ended.Specs).To(ContainElement(And(HaveField("ID", "C-NET-2"), HaveField("Message", MatchRegexp("got through.*\n.*"+how)))))
	}
}
