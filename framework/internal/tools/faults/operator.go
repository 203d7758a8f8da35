package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/ciliumapi"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// operator is an installed reference operator, whose build is swapped in place.
type operator struct {
	cluster *kube.Cluster
	cilium  ciliumapi.Agents
	suite   *subject.Suite
	lease   contract.Name
	sound   subject.Prepared
}

func (o *operator) inject(ctx context.Context, f fault, variant subject.Prepared) error {
	if err := o.change(ctx, f, variant, f.DeleteOnInjection, true); err != nil {
		return err
	}
	if f.Settles {
		if err := subject.AwaitSettled(ctx, o.cluster, o.suite.Contract); err != nil {
			return err
		}
	}
	return catchUp(ctx, o.cluster, o.cilium)
}

func (o *operator) remove(ctx context.Context, f fault) error {
	if err := o.change(ctx, f, o.sound, f.DeleteOnRemoval, false); err != nil {
		return err
	}
	if err := subject.AwaitSettled(ctx, o.cluster, o.suite.Contract); err != nil {
		return err
	}
	return catchUp(ctx, o.cluster, o.cilium)
}

// change puts a build in charge, and waits until a fault's signs have come or gone.
func (o *operator) change(ctx context.Context, f fault, to subject.Prepared, leftovers []objects, faulty bool) error {
	if err := to.StartOperator(ctx, o.cluster, o.suite.Contract); err != nil {
		return err
	}
	// A pod of the other build that is still ending could make the leftovers again.
	if err := wait.For(ctx, wait.WorkloadRolled, func(ctx context.Context) error { _, err := o.podsOf(ctx, to); return err }); err != nil {
		return err
	}
	for _, leftover := range leftovers {
		if err := leftover.delete(ctx, o.cluster); err != nil {
			return err
		}
	}
	if err := wait.For(ctx, wait.WorkloadRolled, func(ctx context.Context) error { return o.leads(ctx, to) }); err != nil {
		return err
	}
	if err := wait.For(ctx, wait.WorkloadRolled, func(ctx context.Context) error { return o.signsAre(ctx, f, faulty) }); err != nil || f.Restart == "" {
		return err
	}
	pods, err := o.pods(ctx, workload.Of(o.suite.Contract.Parties[f.Restart]))
	for _, pod := range pods {
		err = errors.Join(err, client.IgnoreNotFound(o.cluster.Delete(ctx, &pod)))
	}
	return err
}

// stillHas says why a fault is no longer in the cluster.
func (o *operator) stillHas(ctx context.Context, f fault, variant subject.Prepared) error {
	_, err := o.podsOf(ctx, variant)
	return errors.Join(err, o.signsAre(ctx, f, true))
}

func (o *operator) signsAre(ctx context.Context, f fault, there bool) (err error) {
	for _, sign := range f.Signs {
		err = errors.Join(err, sign.is(ctx, o.cluster, there))
	}
	return err
}

// podsOf returns the operator's pods, provided that all run the given build.
func (o *operator) podsOf(ctx context.Context, build subject.Prepared) ([]corev1.Pod, error) {
	var wanted appsv1.Deployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(subject.OperatorIn(build.Manifests, o.suite.Contract).Object, &wanted); err != nil {
		return nil, err
	}
	pods, err := o.pods(ctx, workload.Ref{Kind: "Deployment", Key: client.ObjectKeyFromObject(&wanted)})
	for _, pod := range pods {
		if pod.Spec.Containers[0].Image != wanted.Spec.Template.Spec.Containers[0].Image {
			return nil, fmt.Errorf("the pod %s runs another build of the operator", pod.Name)
		}
	}
	return pods, err
}

// pods includes those that are being deleted, until they have ended.
func (o *operator) pods(ctx context.Context, of workload.Ref) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := o.cluster.List(ctx, &pods, client.InNamespace(of.Key.Namespace))
	return slices.DeleteFunc(of.Among(pods.Items), func(pod corev1.Pod) bool { return workload.HasEnded(&pod) }), err
}

// leads passes once a pod of the build holds the lease. A leader that was cut off from the API server
// could not release it, so the lease of a pod that is gone is deleted.
func (o *operator) leads(ctx context.Context, build subject.Prepared) error {
	pods, err := o.podsOf(ctx, build)
	if err != nil || o.lease == "" {
		return err
	}
	var lease coordinationv1.Lease
	if err := o.cluster.Get(ctx, o.lease.Key(), &lease); err != nil {
		return err
	}
	holder, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
	if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Name == holder }) {
		return nil
	}
	if holder != "" {
		err = o.cluster.Delete(ctx, &lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion})
	}
	return errors.Join(fmt.Errorf("no pod of this build holds the lease %s", o.lease), err)
}
