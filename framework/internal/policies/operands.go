package policies

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// judgeOperands asks whether the policies were for the pods that really ran. Pods of ours with their labels would pass whatever they select.
// It returns what the heading must say of the pods that they were not tried on.
func judgeOperands(spec *result.Spec, of *contract.Contract, set derive.Set, found operand.Findings) (limits []string, failure error) {
	for _, group := range found.Groups {
		for _, one := range group.Operands {
			if set.PartyOf(one.Pod) == "" {
				limits = append(limits, "NOT RESTRICTED: pods of "+one.Of+".")
				spec.Evidence.Warnings = append(spec.Evidence.Warnings, "no written policy is for "+describe(one))
			}
		}
	}
	for _, doubt := range found.Doubts {
		spec.Evidence.Warnings = append(spec.Evidence.Warnings, "these may be operands: "+doubt)
	}
	for _, name := range of.RestrictedParties() {
		ran := func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending && set.PartyOf(pod) == name }
		hasOperands, hasOthers := slices.ContainsFunc(found.Pods(), ran), slices.ContainsFunc(found.Others, ran)
		switch described := of.Parties[name]; {
		case described.Pods != nil && hasOperands && hasOthers:
			limits = append(limits, "NOT ONLY OPERANDS: the labels of "+name+" are also on other pods.")
		case !party.ComesLate(described) || hasOperands || hasOthers:
		case described.Pods == nil:
			limits = append(limits, "NOT RUN: no pod of "+name+" started under them.")
		default:
			missed := fmt.Sprintf("no pod of the party %s ran: correct its labels, or give a command that makes an instance", name)
			addGap(spec, prose.Join("; ", missed, strings.Join(prose.First(spec.Evidence.Warnings, 2, "pod"), "; ")))
		}
	}
	var escaped []string
	for _, one := range found.Operands {
		name, next := set.PartyOf(one.Pod), one.DeepCopy()
		next.Labels = one.OfNextInstance()
		isHeldSibling := func(other operand.Operand) bool {
			return workload.OwnerOf(other) == workload.OwnerOf(one) && set.PartyOf(other.Pod) != ""
		}
		switch described := of.Parties[name]; {
		case name == "" && workload.Kind(workload.OwnerOf(one).Kind) != "" && slices.ContainsFunc(found.Operands, isHeldSibling):
			escaped = append(escaped, describe(one))
		case described.Pods == nil || set.PartyOf(next) != "":
		case described.Namespace == "":
			addGap(spec, fmt.Sprintf("the party %s is for every instance, and its labels seem to hold the name or the revision of this one: "+
				"ask only that such a label exists, or give the instance a name that is in no other label", name))
		default:
			limits = append(limits, "ONLY FOR THIS INSTANCE: "+name+", whose labels hold its name or its revision.")
		}
	}
	spec.Evidence.Gaps = slices.CompactFunc(spec.Evidence.Gaps, func(a, b result.Gap) bool { return a.Message == b.Message })
	if len(escaped) > 0 {
		failure = fmt.Errorf("the policies are for only some pods of a workload, and not for:\n%s", strings.Join(escaped, "\n"))
	}
	return prose.Distinct(limits), failure
}

func describe(one operand.Operand) string {
	return fmt.Sprintf("the pod %s/%s of %s, with the labels %s", one.Namespace, one.Name, one.Of, labels.Set(one.Labels))
}

// instancesNamespace takes the place of those that the command made for its instances, and deleted.
const instancesNamespace = "wireproof-instances"

// recall makes a template of each party's pod that the command has deleted, so that stand-ins like it can be probed.
func (t *Trial) recall(ctx context.Context, changes *judge.Changes, found operand.Findings) error {
	cluster, seen := t.Cluster.Known().Kube, slices.Concat(found.Pods(), found.Others)
	pods := map[string][]*corev1.Pod{}
	for name, described := range t.suite.Contract.Parties {
		for _, pod := range seen {
			if described.Pods != nil && slices.Contains([]string{"", pod.Namespace}, described.Namespace) && netpol.Selects(described.Pods, pod.Labels) {
				pods[name] = append(pods[name], pod)
			}
		}
	}
	if len(pods) == 0 {
		return nil
	}
	home := kube.Object("v1", "Namespace", client.ObjectKey{Name: instancesNamespace})
	keep := judge.Step{Name: "take the pods that the command deleted as templates", Do: func(ctx context.Context) error {
		if err := operand.AwaitLeavers(ctx, cluster, slices.Concat(slices.Collect(maps.Values(pods))...)); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(pods)) {
			if err := t.recallParty(ctx, name, pods[name], home); err != nil {
				return err
			}
		}
		return nil
	}}
	remove := judge.Step{Name: "remove the pods that were made from them", Do: func(ctx context.Context) error {
		standIns := party.StandIns{Cluster: cluster, AgentImage: t.job.AgentImage}
		return errors.Join(standIns.Ensure(ctx, t.suite.Contract), cluster.Uninstall(ctx, home))
	}}
	return changes.Make(ctx, keep, remove)
}

// recallParty takes one pod for each namespace in which the party is left with nothing.
func (t *Trial) recallParty(ctx context.Context, name string, pods []*corev1.Pod, home *unstructured.Unstructured) error {
	directory := t.job.Directory()
	directory.StandIns, directory.Unsettled = nil, true
	members, err := directory.Find(ctx, []string{name})
	if err != nil {
		return err
	}
	var done []string
	for _, member := range party.Present(members[name]) {
		done = append(done, member.Endpoint.Namespace)
	}
	for _, pod := range pods {
		template := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}}
		template.Spec.ServiceAccountName = pod.Spec.ServiceAccountName
		template.ObjectMeta = metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, Annotations: pod.Annotations}
		template.Spec.Containers = []corev1.Container{{Ports: netpol.PodEndpoint(pod, nil).Ports}}
		if !t.swap.has(pod.Namespace) && t.suite.Contract.Parties[name].Namespace == "" {
			template.Namespace, err = instancesNamespace, t.swap.open(ctx, home)
		}
		if err != nil {
			return err
		} else if slices.Contains(done, template.Namespace) {
			continue
		}
		object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
		if err != nil {
			return err
		}
		done = append(done, template.Namespace)
		t.suite.Installed.Made = append(t.suite.Installed.Made, &unstructured.Unstructured{Object: object})
	}
	t.job.Shipped = t.suite.Objects()
	return nil
}
