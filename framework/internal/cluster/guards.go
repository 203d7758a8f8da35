package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// harmLookedFor is how often a run looks for a Service or a budget that has been made since its stand-ins were.
const harmLookedFor = time.Second

// guard watches over the run, and interrupts it with an error. It outlasts an interruption, since a disruptive spec may then still be
// putting things back.
func (e *Existing) guard(watch func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	e.guardStops = append(e.guardStops, cancel)
	e.guards.Go(func() error {
		err := watch(ctx)
		if err != nil {
			e.Log.Sayf("stopping: %v", err)
			e.options.Interrupt()
		}
		return err
	})
}

// stopGuards returns why the first of them interrupted the run, if any did.
func (e *Existing) stopGuards() error {
	for _, stop := range e.guardStops {
		stop()
	}
	return e.guards.Wait()
}

func (e *Existing) watchDeadline(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-time.After(time.Until(e.Kube.Run.Deadline)):
		return fmt.Errorf("the run has reached its --deadline of %s", e.options.Deadline)
	}
}

// watchForHarm deletes a stand-in or a witness as soon as it would do harm.
func (e *Existing) watchForHarm(ctx context.Context) (harms error) {
	for harms == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(harmLookedFor):
			harms = e.withdrawHarmful(ctx)
		}
	}
	return harms
}

// withdrawHarmful passes over a read that fails: the next look is a moment away.
func (e *Existing) withdrawHarmful(ctx context.Context) (harms error) {
	pods, _ := e.Kube.ListLabelled(ctx, kube.RunLabel, "v1", "Pod")
	dependents := map[string]*party.Dependents{}
	for _, pod := range pods {
		namespace := pod.GetNamespace()
		if dependents[namespace] == nil {
			dependents[namespace], _ = party.ReadDependents(ctx, e.Kube, namespace)
		}
		if harm := dependents[namespace].Harm(pod.GetLabels()); harm != "" && e.Kube.Run.Made(pod) {
			withdrawn := fmt.Errorf("the stand-in %s is withdrawn, since %s", pod.GetName(), harm)
			harms = errors.Join(harms, withdrawn, e.Kube.Delete(ctx, pod, client.GracePeriodSeconds(0)))
		}
	}
	return harms
}
