//go:build live

package main

import (
	"fmt"
	"testing"
)

const followerManifests = `
{apiVersion: v1, kind: Namespace, metadata: {name: follower}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: follower}
rules: [{apiGroups: [config.openshift.io], resources: [apiservers], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: follower}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: follower}
subjects: [{kind: ServiceAccount, name: default, namespace: follower}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: follower, namespace: follower}
spec:
  replicas: 2
  selector: {matchLabels: {app: follower}}
  template:
    metadata: {labels: {app: follower}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: follower
          image: example.test/follower
          env: [{name: IGNORES, value: %q}]
          readinessProbe: {httpGet: {port: 8081}, periodSeconds: 1}
`

// judgeFollower holds the program in testdata/follower to a contract's tls.
func (c liveCluster) judgeFollower(t *testing.T, ignores, tls string) ending {
	t.Helper()
	contract := saved(t, "contract.yaml", fmt.Sprintf(`version: 3
name: follower
platforms: [kubernetes, openshift]
install: {manifests: [%s], images: {follower: %s}}
tls: %s`, saved(t, "all.yaml", fmt.Sprintf(followerManifests, ignores)), built(t, "follower"), tls))
	ended := c.wireproof(t, "run", "--contract", contract, "--strict", "--label-filter", "tls")
	t.Log(ended.Output)
	return ended
}

func aSubjectFollowsTheClustersTLSProfile(t *testing.T, cluster liveCluster) {
	ended := cluster.judgeFollower(t, "", "{minVersion: VersionTLS12, groups: [X25519MLKEM768], follows: cluster}")
	ended.expect(t, 0, "follower/follower, 2 pods", "TLS 1.2, 1.3")
	for _, id := range []string{"G-TLS-3", "C-TLS-3", "C-TLS-5"} {
		ended.expectSpec(t, id, "passed", "")
	}
}

// Such a port is within every profile, and follows none.
func aPortThatSpeaksOnlyTLS13FollowsNoProfile(t *testing.T, cluster liveCluster) {
	ended := cluster.judgeFollower(t, "9443", "{profile: Modern, follows: cluster}")
	ended.expectSpec(t, "C-TLS-3", "missed", "port 8443 of the Deployment follower/follower accepts TLS 1.2")
	ended.expectSpec(t, "C-TLS-5", "missed", "port 9443 of the Deployment follower/follower refuses TLS 1.2")
}

func aSubjectThatMissesAChangeOfOnlyTheSuitesFails(t *testing.T, cluster liveCluster) {
	ended := cluster.judgeFollower(t, "ciphers", "{follows: cluster}")
	ended.expectSpec(t, "C-TLS-5", "missed", "AES_256_GCM_SHA384")
}
