package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/anchor"
	"github.com/wireproof/wireproof/framework/internal/cluster/lease"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/cluster/undo"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// DryRun checks all that Prepare does, and describes what a run would create and touch. It changes nothing.
func (e *Existing) DryRun(ctx context.Context, suites []*subject.Suite) (string, error) {
	makes, err := e.check(ctx, suites)
	if err != nil {
		return "", err
	}
	created, withheld, err := e.wouldCreate(ctx, suites)
	if err != nil {
		return "", err
	}
	touched, fromTemplates, err := e.wouldTouch(ctx, suites)
	if err != nil {
		return "", err
	}
	makes = append(makes, fromTemplates...)
	anchors, err := anchor.Find(ctx, e.Kube)
	records, recordsErr := undo.Find(ctx, e.Kube)
	err = errors.Join(err, recordsErr)
	if !e.Kube.Run.Confined() {
		makes = append(makes, "witnesses: a pod, with its namespace and ServiceAccount, for each opening or class that no party can try",
			"a Role and a RoleBinding in each namespace that they make, for the deadline")
	}
	if e.options.Disruptive {
		makes = append(makes, "with --disruptive, the changes to the subject that `wireproof list --label-filter disruptive` names",
			"before each such change, a Role or ClusterRole and a Secret that record how to undo it")
	}
	var text strings.Builder
	for _, part := range []struct {
		heading string
		lines   []string
	}{
		{"It would create, with its own ID in place of " + e.Kube.Run.ID, created},
		{"Its specs may make, and remove again", makes},
		{"It may add an ephemeral container to", touched},
		{"It would run no stand-in for", withheld},
		{"It would remove these of other runs, and all that they own, if those runs are dead", describeAll(anchors)},
		{"It would put back the changes that these record, if their runs are dead", describeAll(records)},
	} {
		if len(part.lines) > 0 {
			fmt.Fprintf(&text, "%s:\n  %s\n", part.heading, strings.Join(part.lines, "\n  "))
		}
	}
	return text.String(), err
}

func describeAll(objects kube.Objects) (names []string) {
	for _, object := range objects {
		names = append(names, kube.Describe(object))
	}
	return names
}

func (e *Existing) wouldCreate(ctx context.Context, suites []*subject.Suite) (created, withheld []string, err error) {
	leased, err := e.leaseNamespaces(ctx, suites)
	if err != nil {
		return nil, nil, err
	}
	var objects []client.Object
	for _, namespace := range leased {
		objects = append(objects, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: lease.Name}})
	}
	agents, err := e.nodeAgents(ctx)
	if err != nil {
		return nil, nil, err
	}
	objects = slices.Concat(objects, anchor.Objects(e.Kube.Run, e.Access.AgentImage), agents)
	for _, suite := range suites {
		plan, err := (&party.StandIns{Cluster: e.Kube, AgentImage: e.Access.AgentImage}).Plan(ctx, suite.Contract)
		if err != nil {
			return nil, nil, err
		}
		for _, namespace := range plan.Namespaces {
			if namespace.UID == "" {
				objects = append(objects, namespace)
			}
		}
		for _, pod := range plan.Pods {
			objects = append(objects, pod)
		}
		surroundings, err := e.surroundings(suite)
		objects, withheld = append(objects, surroundings...), append(withheld, plan.Withheld...)
		if err != nil {
			return nil, nil, err
		}
	}
	var all []client.Object
	for _, object := range objects {
		all = append(all, e.Kube.Run.WithExpiryRights(object)...)
		if _, isPod := object.(*corev1.Pod); !isPod {
			continue
		}
		if secret, err := e.Kube.PullSecretFor(ctx, object.GetNamespace()); err != nil {
			return nil, nil, err
		} else if secret != nil {
			all = append(all, secret)
		}
	}
	for _, object := range all {
		kind, err := e.Kube.GroupVersionKindFor(object)
		if err != nil {
			return nil, nil, err
		}
		if line := kube.Describe(kube.Object("", kind.Kind, client.ObjectKeyFromObject(object))); !slices.Contains(created, line) {
			created = append(created, line)
		}
	}
	return created, withheld, nil
}

// wouldTouch lists the real pods of the parties, and the subject's other pods, whose ports are scanned.
// It also lists the pods that may be made from templates.
func (e *Existing) wouldTouch(ctx context.Context, suites []*subject.Suite) (touched, made []string, err error) {
	for _, suite := range suites {
		on := inventory.AsFound(ctx, e.Kube, inventory.Detect(ctx, e.Kube, inventory.Asked{Platform: e.options.Platform}).Platform)
		directory := party.Directory{Reader: e.Kube, Contract: suite.Contract.PlayedBy(on), Run: e.Kube.Run, Shipped: suite.Objects()}
		for _, name := range suite.Contract.Expand(contract.Everyone) {
			// A party that has no pod yet is an error, and has none to touch.
			members, _ := directory.Find(ctx, []string{name})
			if members, err = directory.WithOthers(ctx, members); err != nil {
				return nil, nil, err
			}
			for _, member := range members[name] {
				if member.Kind == party.Template && party.ComesLate(suite.Contract.Parties[name]) {
					made = append(made, "a pod that runs only the agent, with the labels and the account of the "+member.Of.String())
				}
				if member.Kind == party.RealPod && member.Pod != nil {
					touched = append(touched, "Pod/"+member.Name)
				}
			}
		}
		pods, err := footprint.AllPods(ctx, directory)
		if err != nil {
			return nil, nil, err
		}
		for _, pod := range pods {
			touched = append(touched, "Pod/"+pod.Namespace+"/"+pod.Name)
		}
	}
	return distinct(touched), distinct(made), nil
}
