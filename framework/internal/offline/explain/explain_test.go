package explain

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/offline/dump"
)

const manifests = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {template: {spec: {containers: [{ports: [{name: sql, containerPort: 5432}]}]}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup}, spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: web}}}}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}}
---
{apiVersion: v1, kind: Pod, metadata: {name: twin}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: twin}}
---
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: scraper, namespace: ops}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: sql}
spec:
  ingress:
  - ports: [{port: sql}]
    from:
    - podSelector: {matchLabels: {app: web}}
    - podSelector: {matchLabels: {job-name: migrate}}
    - namespaceSelector: {matchLabels: {team: ops}}
`

func read(t *testing.T, name, text string) *dump.Dump {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, fstest.MapFS{name: {Data: []byte(text)}}); err != nil {
		t.Fatal(err)
	}
	d, err := dump.Read(folder, nil)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestConnection(t *testing.T) {
	plain := read(t, "all.yaml", manifests)
	labelled := read(t, "all.yaml", manifests+"---\n{apiVersion: v1, kind: Namespace, metadata: {name: ops, labels: {team: ops}}}")
	gathered := read(t, "namespaces/default/pods/twin/twin.yaml", manifests)
	for _, tc := range []struct {
		name           string
		input          *dump.Dump
		from, to, want string
	}{
		{"a Deployment", plain, "default/web", "default/db", "allowed by sql, ingress rule 0, peer 0"},
		{"a CronJob", plain, "default/backup", "default/db", "allowed by sql, ingress rule 0, peer 0"},
		{"a Job by its name", plain, "default/migrate", "default/db", "allowed by sql, ingress rule 0, peer 1"},
		{"a kind settles a name", plain, "default/daemonset/twin", "default/db", "denied on ingress: default/db is isolated by sql"},
		{"two replicas", plain, "default/db", "default/db", "denied on ingress"},
		{"a pod and itself", plain, "default/pod/twin", "default/pod/twin", "allowed because"},
		{"no policy in manifests", plain, "default/web", "ops/scraper", "allowed because no policy isolates default/web for egress or ops/scraper for ingress\nassuming that namespace ops has no NetworkPolicy"},
		{"namespace labels", labelled, "ops/scraper", "default/db", "allowed by sql, ingress rule 0, peer 2"},
		{"unknown namespace labels", plain, "ops/scraper", "default/db", "\nassuming that namespace ops has no label but its name"},
		{"no policy in a must-gather", gathered, "ops/scraper", "default/db", "error: cannot tell which policies apply to ops/scraper: NetworkPolicy objects in namespace ops were not collected"},
		{"an ambiguous name", plain, "default/twin", "default/db", `error: "default/twin" is ambiguous: write one of default/pod/twin, default/daemonset/twin`},
		{"an unknown name", plain, "default/web", "ops/nobody", `error: no pod or workload is named "ops/nobody"; its namespace has ops/replicaset/scraper`},
		{"an unknown namespace", plain, "other/web", "default/db", `error: cannot find "other/web": Pod objects in namespace other were not collected`},
		{"no namespace", plain, "web", "default/db", `error: "web" is not NAMESPACE/NAME`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Connection(t.Context(), tc.input, tc.from, tc.to, 5432, corev1.ProtocolTCP)
			if err != nil {
				got = "error: " + err.Error()
			}
			if !strings.Contains(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestBadPorts(t *testing.T) {
	d := read(t, "all.yaml", manifests)
	for port, protocol := range map[int32]corev1.Protocol{0: corev1.ProtocolTCP, 65536: corev1.ProtocolTCP, 80: "HTTP"} {
		if got, err := Connection(t.Context(), d, "default/web", "default/db", port, protocol); err == nil {
			t.Errorf("%d/%s: got %q", port, protocol, got)
		}
	}
}
