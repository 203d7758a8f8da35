//go:build live

package netpol_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	// setRealised is how long a plugin may take to enforce a set once it has seen it.
	setRealised = 30 * time.Second
	setSeen     = time.Minute
	// worlds is how many sets are tried at once, each on its own pods.
	worlds = 5
)

var (
	policySets = flag.Int("sets", 100, "how many generated sets of policies to try on the cluster")
	firstSet   = flag.Int("first-set", 0, "the number, and the seed, of the first set")
)

// Each pod also exchanges traffic with the hosts, on fewer ports.
var (
	hosts     = []string{"control-plane", "workers", "outside"}
	hostPorts = []contract.Port{contract.TCP(81), contract.UDP(82)}
)

var ports = []contract.Port{
	contract.TCP(80), contract.TCP(81), contract.TCP(82), contract.TCP(90), contract.UDP(80), contract.UDP(81), contract.UDP(82), contract.UDP(90),
}

func namespaceOf(world int, side string) string {
	return fmt.Sprintf("wireproof-world-%d-%s", world, side)
}

// allWorlds has a group of four pods in two namespaces for each world, and a marker for each worker.
// Labels, and the port that "web" names, differ from pod to pod and from world to world.
func allWorlds() *contract.Contract {
	labels := []map[string]string{{"k": "a"}, {"k": "b"}, nil, {"k": "a"}, {"k": "c"}}
	named := []map[string]contract.Port{{"web": contract.TCP(90)}, {"web": contract.UDP(90)}, {"alt": contract.TCP(90)}, {"web": contract.TCP(82)}}
	all := &contract.Contract{Name: "evaluator", Groups: map[string][]string{}, Parties: map[string]contract.Party{
		"marker":        {StandIn: &contract.StandIn{Namespace: "wireproof-markers", Replicas: 2}},
		"control-plane": {Nodes: contract.ControlPlane}, "workers": {Nodes: contract.Workers}, "outside": {Outside: true},
	}}
	for world := range worlds {
		group := strconv.Itoa(world)
		for pod, side := range []string{"left", "left", "right", "right"} {
			name := fmt.Sprintf("pod-%d-%d", world, pod)
			all.Groups[group] = append(all.Groups[group], name)
			all.Parties[name] = contract.Party{StandIn: &contract.StandIn{
				Namespace: namespaceOf(world, side), NamespaceLabels: labels[(world+pod/2)%len(labels)],
				Labels: labels[(2*world+pod)%len(labels)], Ports: named[(world+pod)%len(named)],
			}}
		}
	}
	return all
}

const markerPolicy = `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: marker, namespace: wireproof-markers}
spec: {podSelector: {}, ingress: [{ports: [{port: %d}]}]}
`

func TestDecideAgreesWithTheWire(t *testing.T) {
	g, ctx, job := NewWithT(t), t.Context(), keptWorlds(t)
	members, err := job.Directory().Find(ctx, job.Contract.Expand(contract.Everyone))
	g.Expect(err).NotTo(HaveOccurred())
	var cells []plan.Cell
	for group := range job.Contract.Groups {
		pods := []string{group}
		cells = append(cells, plan.Cells(job.Contract, members, plan.Selection{From: pods, To: pods, Ports: ports},
			plan.Selection{From: pods, To: hosts, Ports: hostPorts}, plan.Selection{From: hosts, To: pods, Ports: hostPorts})...)
	}
	cells = slices.DeleteFunc(cells, func(cell plan.Cell) bool { return cell.Expected == result.Unjudged })

	agreed, counts := 0, map[string]int{}
	for first := *firstSet; first < *firstSet+*policySets; first += worlds {
		var objects []client.Object
		for world := range worlds {
			objects = append(objects, randomSet(first+world, job.Plugin(), members["outside"][0].Endpoint.IP).objects()...)
		}
		g.Expect(replacePolicies(ctx, job.Cluster(), objects)).To(Succeed())
		g.Expect(awaitMarker(ctx, job, members, contract.TCP(int32(7000+first)))).To(Succeed())
		var observed []result.Cell
		// The probes get the test's context: one that the deadline cut short would be inconclusive.
		if err := wait.For(ctx, setRealised, func(context.Context) error {
			observed = job.Network().Observe(ctx, cells)
			policies, err := netpol.Read(ctx, job.Cluster(), job.Plugin())
			return errors.Join(err, disagreements(policies, cells, observed))
		}); err != nil {
			text, _ := yaml.Marshal(objects)
			t.Errorf("sets %d to %d: %.4000s\n%s", first, first+worlds-1, err, text)
			continue
		}
		agreed += worlds
		documented := netpol.Of(netpol.AsDocumented.At(job.Plugin().Site), objects...)
		for i, cell := range cells {
			if documented.Decide(cell.From.Endpoint, cell.To[0].Endpoint, cell.Port.Number, cell.Port.Protocol).Allowed != (observed[i].Verdict == result.Allowed) {
				counts["not as documented"]++
			}
		}
		t.Logf("%d sets agree so far", agreed)
		for _, cell := range observed {
			counts[string(cell.Verdict)+" by "+string(cell.Proof)]++
		}
		for _, object := range objects {
			counts[object.GetObjectKind().GroupVersionKind().Kind]++
		}
	}
	t.Logf("%d of %d sets agree on %s: %v", agreed, *policySets, job.Plugin().Name, counts)
}

// randomSet has one to four policies of the kinds that the plugin enforces, in one world.
func randomSet(number int, plugin netpol.Plugin, outside netip.Addr) (set naive) {
	world := number % worlds
	g := &generator{
		Rand: rand.New(rand.NewPCG(uint64(number), 1)), plugin: plugin.Name, count: 10 * number,
		namespaces: []string{namespaceOf(world, "left"), namespaceOf(world, "right")},
	}
	// An engine may masquerade what the outside host sends to a pod as its gateway, so no block tells those two apart.
	for _, bits := range []int{0, 8, 24} {
		g.blocks = append(g.blocks, netip.PrefixFrom(outside, bits).Masked().String())
	}
	kinds := []func() *naivePolicy{g.networkPolicy}
	if plugin.ID == netpol.Cilium.ID {
		kinds = append(kinds, g.ciliumPolicy)
	}
	for range 1 + g.IntN(4) {
		policy := oneOf(g, kinds...)()
		policy.SetLabels(random)
		set = append(set, policy)
	}
	return set
}

// keptWorlds runs the worlds' pods in the kept cluster, until the test ends.
func keptWorlds(t *testing.T) *ginkgorun.Job {
	name := os.Getenv("WIREPROOF_CLUSTER")
	if name == "" {
		t.Fatal("this needs a kept cluster: set WIREPROOF_CLUSTER to its name")
	}
	g, job := NewWithT(t), &ginkgorun.Job{Contract: allWorlds()}
	kept, err := cluster.Kept(name)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kept.Recall("access", &job.Access)).To(Succeed())
	g.Expect(job.Connect()).To(Succeed())
	standIns := &party.StandIns{Cluster: job.Cluster(), AgentImage: job.AgentImage}
	planned, err := standIns.Plan(t.Context(), job.Contract)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		job.Close()
		g.Expect(replacePolicies(context.Background(), job.Cluster(), nil)).To(Succeed())
		// All are deleted before any is awaited, since each namespace takes seconds to go.
		var namespaces kube.Objects
		for _, namespace := range planned.Namespaces {
			namespaces = append(namespaces, kube.Object("v1", "Namespace", client.ObjectKeyFromObject(namespace)))
			g.Expect(kube.IgnoreAbsent(job.Cluster().Delete(context.Background(), namespace))).To(Succeed())
		}
		g.Expect(job.Cluster().Uninstall(context.Background(), namespaces...)).To(Succeed())
	})
	g.Expect(standIns.Ensure(t.Context(), job.Contract)).To(Succeed())
	return job
}

// random labels the policies of the sets.
var random = map[string]string{"wireproof.dev/random": "true"}

func replacePolicies(ctx context.Context, cluster *kube.Cluster, policies []client.Object) error {
	var group errgroup.Group
	for _, kind := range netpol.Kinds() {
		var old unstructured.UnstructuredList
		old.SetGroupVersionKind(kind.WithVersion(kind.Versions[0]))
		if err := kube.IgnoreAbsent(cluster.List(ctx, &old, client.MatchingLabels(random))); err != nil {
			return err
		}
		for _, policy := range old.Items {
			group.Go(func() error { return cluster.Delete(ctx, &policy) })
		}
	}
	for _, policy := range policies {
		group.Go(func() error { return cluster.Create(ctx, policy.DeepCopyObject().(client.Object)) })
	}
	return group.Wait()
}

// awaitMarker opens a new port on the markers. Each node takes policies in order, so one that lets it pass has seen the set.
func awaitMarker(ctx context.Context, job *ginkgorun.Job, members party.Members, port contract.Port) error {
	objects, err := kube.Decode(fmt.Appendf(nil, markerPolicy, port.Number))
	if err = errors.Join(err, job.Cluster().Install(ctx, objects...)); err != nil {
		return err
	}
	cells := plan.Cells(job.Contract, members, plan.Selection{From: []string{"marker"}, To: []string{"marker"}, Ports: []contract.Port{port}})
	return wait.For(ctx, setSeen, func(context.Context) error {
		for _, cell := range job.Network().Observe(ctx, cells) {
			if cell.Expected != result.Unjudged && cell.Verdict != result.Allowed {
				return fmt.Errorf("the marker %s is %s on %s: %s", cell.To.Name, cell.Verdict, port, cell.Reason)
			}
		}
		return nil
	})
}

func disagreements(policies netpol.Policies, cells []plan.Cell, observed []result.Cell) (err error) {
	for i, cell := range cells {
		decision, computed := policies.Decide(cell.From.Endpoint, cell.To[0].Endpoint, cell.Port.Number, cell.Port.Protocol), result.Denied
		if decision.Allowed {
			computed = result.Allowed
		}
		if observed[i].Verdict != computed || len(decision.Unread) > 0 {
			err = errors.Join(err, fmt.Errorf("%s -> %s %s is %s %s on the wire, and computed as %s; unread: %v",
				cell.From.Name, cell.To[0].Name, cell.Port, observed[i].Verdict, observed[i].Reason, decision, decision.Unread))
		}
	}
	return err
}
