package netpol_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/report/result"
	"github.com/wireproof/wireproof/framework/internal/run/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	policySets = 200
	// setRealised is how long Cilium may take to enforce a set once it has seen it.
	setRealised = 30 * time.Second
	setSeen     = time.Minute
	// worlds is how many sets are tried at once, each on its own pods.
	worlds = 5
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
	named := []map[string]contract.Port{{"web": contract.TCP(90)}, {"web": contract.UDP(90)}, {"misnamed": contract.TCP(90)}, {"web": contract.TCP(82)}}
	all := &contract.Contract{Name: "evaluator", Groups: map[string][]string{}, Parties: map[string]contract.Party{
		"marker": {StandIn: &contract.StandIn{Namespace: "wireproof-markers", Replicas: 2}},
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

func TestDecideAgreesWithCilium(t *testing.T) {
	g, ctx, job := NewWithT(t), t.Context(), keptWorlds(t)
	members, err := job.Directory().Find(ctx, job.Contract.Expand(contract.Everyone))
	g.Expect(err).NotTo(HaveOccurred())
	var cells []plan.Cell
	for group := range job.Contract.Groups {
		cells = append(cells, plan.Cells(job.Contract, members, plan.Selection{From: []string{group}, To: []string{group}, Ports: ports})...)
	}

	sets, agreed, verdicts := netpol.RandomSets(policySets, "left", "right"), 0, map[result.Verdict]int{}
	for first := 0; first < policySets; first += worlds {
		var policies []networkingv1.NetworkPolicy
		for world, set := range sets[first : first+worlds] {
			for _, policy := range set {
				policy.Namespace, policy.Labels = namespaceOf(world, policy.Namespace), random
				policies = append(policies, policy)
			}
		}
		g.Expect(replacePolicies(ctx, job.Cluster(), policies)).To(Succeed())
		g.Expect(awaitMarker(ctx, job, members, contract.TCP(int32(7000+first)))).To(Succeed())
		var observed []result.Cell
		// The probes get the test's context: one that the deadline cut short would be inconclusive.
		if err := wait.For(ctx, setRealised, func(context.Context) error {
			observed = job.Network().Observe(ctx, cells)
			return disagreements(policies, cells, observed)
		}); err != nil {
			text, _ := yaml.Marshal(policies)
			t.Errorf("sets %d to %d: %.2000s\n%s", first, first+worlds-1, err, text)
			continue
		}
		agreed += worlds
		t.Logf("%d sets agree so far", agreed)
		for _, cell := range observed {
			verdicts[cell.Verdict]++
		}
	}
	t.Logf("%d of %d sets agree, on %d allowed and %d denied connections", agreed, policySets, verdicts[result.Allowed], verdicts[result.Denied])
}

// keptWorlds runs the worlds' pods in the kept cluster, until the test ends.
func keptWorlds(t *testing.T) *ginkgorun.Job {
	name := os.Getenv("WIREPROOF_CLUSTER")
	if name == "" {
		t.Skip("this needs a kept cluster: set WIREPROOF_CLUSTER to its name")
	}
	g, job := NewWithT(t), &ginkgorun.Job{Contract: allWorlds()}
	kept, err := cluster.Kept(name)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kept.Recall("access", &job.Access)).To(Succeed())
	g.Expect(job.Connect()).To(Succeed())
	standIns := &party.StandIns{Cluster: job.Cluster(), AgentImage: job.AgentImage}
	t.Cleanup(func() {
		job.Close()
		// All are deleted before any is awaited, since each namespace takes seconds to go.
		for _, object := range standIns.Created() {
			g.Expect(kube.IgnoreAbsent(job.Cluster().Delete(context.Background(), object))).To(Succeed())
		}
		g.Expect(job.Cluster().Uninstall(context.Background(), standIns.Created()...)).To(Succeed())
	})
	g.Expect(standIns.Ensure(t.Context(), job.Contract)).To(Succeed())
	return job
}

// random labels the policies of the sets.
var random = map[string]string{"wireproof.dev/random": "true"}

func replacePolicies(ctx context.Context, cluster *kube.Cluster, policies []networkingv1.NetworkPolicy) error {
	var old networkingv1.NetworkPolicyList
	if err := cluster.List(ctx, &old, client.MatchingLabels(random)); err != nil {
		return err
	}
	var group errgroup.Group
	for _, policy := range old.Items {
		group.Go(func() error { return cluster.Delete(ctx, &policy) })
	}
	for _, policy := range policies {
		group.Go(func() error { return cluster.Create(ctx, policy.DeepCopy()) })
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

func disagreements(set []networkingv1.NetworkPolicy, cells []plan.Cell, observed []result.Cell) (err error) {
	for i, cell := range cells {
		decision, computed := netpol.Documented(set...).Decide(cell.From.Endpoint, cell.To[0].Endpoint, cell.Port.Number, cell.Port.Protocol), result.Denied
		if decision.Allowed {
			computed = result.Allowed
		}
		if cell.Expected != result.Unjudged && observed[i].Verdict != computed {
			err = errors.Join(err, fmt.Errorf("%s -> %s %s is %s on the wire, and computed as %s", cell.From.Name, cell.To[0].Name, cell.Port, observed[i].Verdict, decision))
		}
	}
	return err
}
