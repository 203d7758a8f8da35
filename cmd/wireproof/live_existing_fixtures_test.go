//go:build live

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
)

const runLabel = "wireproof.dev/run"

// as returns the cluster as a user sees it who has only some roles of the docs, in the given namespaces or else everywhere.
func (c liveCluster) as(t *testing.T, roles []string, namespaces ...string) liveCluster {
	g, user := NewWithT(t), "tester-"+strconv.FormatInt(time.Now().UnixNano(), 36)
	kind, bindings := "RoleBinding", read(t, "../../docs/rbac.yaml")
	if len(namespaces) == 0 {
		kind, namespaces = "ClusterRoleBinding", []string{""}
	}
	for _, role := range roles {
		for _, namespace := range namespaces {
			bindings += fmt.Sprintf("---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s-%s, namespace: %q}, "+
				"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[3]s}, subjects: [{kind: User, name: %[2]s}]}\n", kind, user, role, namespace)
		}
	}
	c.apply(t, bindings)
	config, err := clientcmd.LoadFromFile(c.kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	for _, credentials := range config.AuthInfos {
		credentials.Impersonate = user
	}
	c.kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(clientapi.FlattenConfig(config)).To(Succeed())
	g.Expect(clientcmd.WriteToFile(*config, c.kubeconfig)).To(Succeed())
	return c
}

// objects lists KIND/NAMESPACE/NAME of all that a selector matches. It leaves out events, and Cilium's identities, which Cilium collects later.
func (c liveCluster) objects(t *testing.T, selector string) (all []string) {
	g := NewWithT(t)
	config, err := clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	groups, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerPreferredResources()
	g.Expect(err).NotTo(HaveOccurred())
	lister := metadata.NewForConfigOrDie(config)
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, groups) {
		version, _ := schema.ParseGroupVersion(group.GroupVersion)
		for _, resource := range group.APIResources {
			if resource.Kind == "Event" || resource.Kind == "CiliumIdentity" {
				continue
			}
			list, err := lister.Resource(version.WithResource(resource.Name)).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
			g.Expect(err).NotTo(HaveOccurred(), resource.Name)
			for _, object := range list.Items {
				all = append(all, strings.ReplaceAll(resource.Kind+"/"+object.Namespace+"/"+object.Name, "//", "/"))
			}
		}
	}
	return all
}

// expectBack waits until the cluster has just the objects that it had.
func (c liveCluster) expectBack(t *testing.T, before []string, within time.Duration) {
	t.Helper()
	NewWithT(t).Eventually(func() (changed []string) {
		now := c.objects(t, "")
		return slices.DeleteFunc(slices.Concat(before, now), func(object string) bool { return slices.Contains(before, object) && slices.Contains(now, object) })
	}, within, time.Second).Should(BeEmpty())
}

// run is the command that judges the cluster as someone else's.
func (c liveCluster) run(flags ...string) []string {
	return append([]string{"run", "--kubeconfig", c.kubeconfig, "--agent-image", c.agentImage}, flags...)
}

// running is a command whose output is read as it comes.
type running struct {
	*exec.Cmd
	lines  *bufio.Scanner
	output strings.Builder
}

func start(t *testing.T, args ...string) *running {
	started := &running{Cmd: lasting(t, args...)}
	output, err := started.StdoutPipe()
	started.Stderr, started.lines = started.Stdout, bufio.NewScanner(output)
	NewWithT(t).Expect(started.Start(), err).To(Succeed())
	t.Cleanup(func() { _ = started.Process.Signal(syscall.SIGTERM); started.finish() })
	return started
}

func (r *running) until(t *testing.T, text string) {
	t.Helper()
	for r.lines.Scan() {
		if r.output.WriteString(r.lines.Text() + "\n"); strings.Contains(r.lines.Text(), text) {
			return
		}
	}
	t.Fatalf("it never said %q:\n%s", text, &r.output)
}

func (r *running) finish() ending {
	for r.lines.Scan() {
		r.output.WriteString(r.lines.Text() + "\n")
	}
	_ = r.Wait()
	return ending{Status: r.ProcessState.ExitCode(), Output: r.output.String()}
}

// kill leaves neither the command nor its suites' processes a moment to clean up.
func (r *running) kill() {
	_ = r.Process.Signal(syscall.SIGSTOP)
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(r.Process.Pid)).Output()
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	_ = r.Process.Kill()
	r.finish()
}

func (r *running) id() string {
	return regexp.MustCompile(`this is the run (\w+)`).FindStringSubmatch(r.output.String())[1]
}

// shopping is the pod shopper asking the Service web, twenty times a second, each time on a new connection.
type shopping struct {
	mutex    sync.Mutex
	answered int
	lost     []string
}

func (c liveCluster) shop(t *testing.T) *shopping {
	address := c.kubectl(t, "", "get", "service/web", "--namespace=till", "--output=jsonpath={.spec.clusterIP}")
	agent := lasting(t, "exec", "--name", c.name, "--", "kubectl", "exec", "--stdin", "--namespace=till", "deployment/shopper", "--container=idle", "--", "/agent", "stream")
	requests, inErr := agent.StdinPipe()
	replies, outErr := agent.StdoutPipe()
	NewWithT(t).Expect(agent.Start(), inErr, outErr).To(Succeed())
	t.Cleanup(func() { _, _ = requests.Close(), agent.Wait() })
	load := &shopping{}
	go load.ask(requests, json.NewDecoder(replies), "http://"+net.JoinHostPort(address, "80")+"/v2/")
	return load
}

func (s *shopping) ask(requests io.Writer, replies *json.Decoder, url string) {
	for range time.Tick(50 * time.Millisecond) {
		var reply struct {
			Status int
			Error  string
		}
		_, _ = fmt.Fprintf(requests, `{"timeout": %d, "http": {"url": %q}}`, 10*time.Second, url)
		err := replies.Decode(&reply)
		s.mutex.Lock()
		if reply.Status == 200 {
			s.answered++
		} else {
			s.lost = append(s.lost, fmt.Sprint(reply, err))
		}
		s.mutex.Unlock()
		if err != nil {
			return
		}
	}
}

// since returns what came of the requests since it was last called.
func (s *shopping) since() (answered int, lost []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	answered, lost, s.answered, s.lost = s.answered, s.lost, 0, nil
	return answered, lost
}
