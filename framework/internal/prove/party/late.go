package party

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

const (
	// provenLife is how long a pod that runs to completion must have run, to be taken for one that will outlast a probe.
	provenLife = 10 * time.Second
	// mostFromTemplates bounds the templates of one party that pods are made from. Further ones are computed.
	mostFromTemplates = 4
)

// ComesLate reports whether a party is one that may have no pod for now: a Job, a CronJob, or pods by selector.
func ComesLate(party contract.Party) bool {
	return party.Job+party.CronJob != "" || party.Pods != nil
}

// JobName selects the pods of a Job.
func JobName(job contract.Name) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{batchv1.JobNameLabel: job.Key().Name}}
}

// late returns the real pods and the templates of such a party. Nothing is made up for one that has neither.
func (d Directory) late(ctx context.Context, name string, isLive bool) ([]*Member, error) {
	party := d.Contract.Parties[name]
	h, err := (&census{Directory: d}).of(ctx, name)
	if err != nil {
		return nil, err
	}
	if isLive {
		if err := d.readyToProbe(ctx, h); err != nil {
			return nil, err
		}
	}
	members := slices.Concat(h.templates, h.running)
	switch {
	case len(members) == 0 && party.Pods != nil:
		return d.missing(name, "no pod and no template has the labels "+metav1.FormatLabelSelector(party.Pods)), nil
	case len(members) == 0:
		return d.missing(name, "there is no "+h.own.String()), nil
	case !party.Restricted && slices.ContainsFunc(members, (*Member).Unrestrictable):
		return Absent(name, onHostNetwork), nil
	}
	// Of members with the same opening, the first is tried.
	slices.SortStableFunc(members, func(a, b *Member) int { return a.rank() - b.rank() })
	selector := party.PodSet().Pods
	if own := h.all.Named(h.own); selector == nil && own != nil && len(workload.Lasting(own.Labels)) > 0 {
		selector = &metav1.LabelSelector{MatchLabels: workload.Lasting(own.Labels)}
	} else if selector == nil && party.Job != "" {
		selector = JobName(party.Job)
	}
	for _, member := range members {
		member.Selector = selector
		member.placeLike(members[0])
	}
	return members, nil
}

func (m *Member) rank() int {
	switch {
	case m.Absent != "":
		return 3
	case m.Kind == Template:
		return 2
	case m.Fleeting:
		return 1
	default:
		return 0
	}
}

// readyToProbe leaves out the pods that may end at any moment, and runs a pod for each template that has no other to speak for it.
// It is an error while a workload lacks pods that it is to have.
func (d Directory) readyToProbe(ctx context.Context, h *holding) error {
	h.running = slices.DeleteFunc(h.running, func(member *Member) bool {
		return member.Fleeting && (member.Pod.Status.StartTime == nil || time.Since(member.Pod.Status.StartTime.Time) < provenLife)
	})
	var made []*Member
	var makers []workload.Ref
	for i, template := range h.templates {
		of := h.all.Named(template.Of)
		if slices.Contains(workload.PartyKinds, of.Kind) && of.State != workload.NoReplicas {
			if _, _, err := of.Ref().Replicas(ctx, d.Reader); err != nil && !d.Unsettled {
				return err
			} else if err != nil {
				made = append(made, lacking(h.name, err.Error())...)
				continue
			}
		}
		isSpokenFor := slices.ContainsFunc(h.running, func(member *Member) bool { return member.Of == template.Of && !member.Fleeting })
		if d.StandIns == nil || isSpokenFor || slices.Contains(makers, template.Of) || len(makers) == mostFromTemplates || usesHost(template) {
			continue
		}
		pods, err := d.StandIns.fromTemplate(ctx, d.Contract, template, of.Annotations)
		if err != nil {
			return err
		}
		if pods[0].Absent == "" {
			h.templates[i] = nil
		}
		made, makers = append(made, pods...), append(makers, template.Of)
	}
	h.templates = slices.Concat(made, slices.DeleteFunc(h.templates, func(member *Member) bool { return member == nil }))
	return nil
}

// usesHost reports whether a pod like a member would take ports of its node.
func usesHost(member *Member) bool {
	isOnHost := func(port corev1.ContainerPort) bool { return port.HostPort != 0 }
	return member.Endpoint.HostNetwork || slices.ContainsFunc(member.Endpoint.Ports, isOnHost)
}

// fromTemplate runs the agent under a template's labels, account and ports. A party that is to call itself gets two such pods.
func (s *StandIns) fromTemplate(ctx context.Context, of *contract.Contract, template *Member, annotations labels.Set) (members []*Member, err error) {
	like, worn := template.Endpoint, labels.Merge(standInLabels(of.Name, template.Party), template.Endpoint.Labels)
	if harm, err := harmOf(ctx, s.Cluster, s.Cluster.Run, like.Namespace, worn); err != nil || harm != "" {
		return lacking(template.Party, fmt.Sprintf("no pod is made from the template of the %s, since %s", template.Of, harm)), err
	}
	namespace := &corev1.Namespace{}
	if err := s.Cluster.Get(ctx, client.ObjectKey{Name: like.Namespace}, namespace); err != nil {
		return nil, err
	}
	if like.ServiceAccount != "" && !s.Cluster.Run.Confined() {
		// A hook's account may have gone with it.
		err := s.Cluster.Get(ctx, client.ObjectKey{Namespace: like.Namespace, Name: like.ServiceAccount}, &corev1.ServiceAccount{})
		if apierrors.IsNotFound(err) {
			like.ServiceAccount = ""
		}
	}
	digest := sha256.Sum256(fmt.Append(nil, template.Of, worn, like.Ports, like.ServiceAccount, s.AgentImage))
	for replica := range replicasFor(of, template.Party) {
		name := s.Cluster.Run.Name(fmt.Sprintf("%s-template-%x-%d", template.Party, digest[:3], replica))
		pod := agentPod(s.Cluster.Run, namespace, name, s.AgentImage, "", like.Ports)
		pod.Labels, pod.Annotations = worn, map[string]string{specKey: fmt.Sprintf("%x", digest[:8])}
		if s.Cluster.Run == nil {
			// An operator's webhook may refuse its labels without them. In someone else's cluster they could claim a real pod's address.
			pod.Annotations = labels.Merge(annotations, pod.Annotations)
		}
		pod.Spec.ServiceAccountName = like.ServiceAccount
		giveController(s.Cluster.Run, pod, namespace)
		if err := wait.For(ctx, wait.PodsPresent, func(ctx context.Context) error { return s.converge(ctx, pod) }); err != nil {
			return nil, err
		}
		if err := s.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return nil, err
		}
		member := MemberOf(pod)
		member.Kind, member.Endpoint.NamespaceLabels, member.Of, member.Anywhere = StandInPod, namespace.Labels, template.Of, template.Anywhere
		member.Origin = fmt.Sprintf("a pod that wireproof made from the template of the %s, without its programs", template.Of)
		members = append(members, member)
	}
	return members, nil
}

func replicasFor(of *contract.Contract, party string) int {
	for _, path := range of.Allow {
		if slices.Contains(of.Expand(path.From...), party) && slices.Contains(of.Expand(path.To...), party) {
			return 2
		}
	}
	return 1
}
