package checks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/onsi/ginkgo/v2"
	utilwait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
	"github.com/wireproof/wireproof/framework/suite"
)

// RenewsWithoutLoss has a certificate of the contract renewed, while those who use it keep calling.
// It fails the spec unless the new one comes to be served and trusted, and no call is lost on the way.
func (h Health) RenewsWithoutLoss(ctx context.Context, name string) {
	ginkgo.GinkgoHelper()
	renewal := h.WillRenew(ctx, InTurn(Certificate(name), certificate.Trusted(name, certificate.HookBundles)), name)
	call := callsTo(suite.Contract().Certificates[name])
	HeldBefore(call(ctx))
	outcomes := CallsDuring(ctx, call, func() {
		renewal.Begin(ctx)
		suite.Await(ctx, "the renewed certificate is served and trusted", wait.CertificateServed, renewal.Finished)
	})
	outcomes = append(outcomes, call(ctx))
	suite.Notef("%d rounds of calls were made", len(outcomes))
	var lost, unproved []error
	for _, outcome := range outcomes {
		if errors.Is(outcome, apicall.ErrUnproved) {
			unproved = append(unproved, outcome)
		} else if outcome != nil {
			lost = append(lost, outcome)
		}
	}
	if len(lost) > 0 {
		suite.Hold(fmt.Errorf("%d of %d rounds of calls failed while the certificate was renewed. The first: %w", len(lost), len(outcomes), lost[0]))
	} else if len(unproved) > 0 {
		suite.Must(fmt.Errorf("%d of %d rounds of calls could not be made. The first: %w", len(unproved), len(outcomes), unproved[0]))
	}
}

// CallsDuring makes a call again and again while something happens, and returns each outcome.
// The call runs in another goroutine, so it must not end the spec.
func CallsDuring(ctx context.Context, call suite.Check, happen func()) (outcomes []error) {
	calling, stop := context.WithCancel(ctx)
	var caller sync.WaitGroup
	// These run when happen ends the spec, too.
	defer caller.Wait()
	defer stop()
	caller.Go(func() {
		utilwait.Until(func() { outcomes = append(outcomes, call(ctx)) }, apicall.BetweenCalls, calling.Done())
	})
	happen()
	stop()
	caller.Wait()
	return outcomes
}

// callsTo makes one round of the calls that rely on a certificate: the API server's or, if it makes none, those of other clients.
func callsTo(served contract.Certificate) suite.Check {
	return func(ctx context.Context) error {
		// Each round reads the caBundles again, as the API server would.
		hooks, err := apihook.All(ctx, suite.Cluster())
		if err != nil {
			return fmt.Errorf("%w: %w", apicall.ErrUnproved, err)
		}
		hooks = slices.DeleteFunc(hooks, func(hook apihook.Hook) bool { return hook.Service != served.Service.Key() })
		caller := apicall.NewCaller(ginkgorun.Current().Cluster(), suite.Contract())
		calls, err := caller.Plan(slices.CompactFunc(hooks, func(a, b apihook.Hook) bool { return a.Kind == b.Kind && slices.Equal(a.CABundle, b.CABundle) }))
		var found tally
		found.inconclusive(err)
		if len(calls) == 0 {
			found.clientsCall(ctx, served)
		}
		for i, outcome := range caller.ThroughServices(ctx, calls) {
			found.call(ctx, outcome, calls[i], "through the Service "+string(served.Service))
		}
		if len(found.failures) == 0 && len(found.unproved) > 0 {
			return fmt.Errorf("%w: %w", apicall.ErrUnproved, found.unproved[0])
		}
		return errors.Join(found.failures...)
	}
}

// clientsCall asks only ready replicas, as a Service would: each contract's request to the port, and a handshake.
func (t *tally) clientsCall(ctx context.Context, served contract.Certificate) {
	of := suite.Contract()
	subject, err := findFootprint(ctx)
	t.inconclusive(err)
	if err != nil {
		return
	}
	ready := 0
	for _, pod := range workload.Of(of.Parties[served.Party]).Among(subject.Pods) {
		if !workload.IsReady(&pod) {
			continue
		}
		ready++
		replica := party.MemberOf(&pod)
		reply, err := ask(ctx, replica, agentapi.Request{
			Handshake: &agentapi.Handshake{Address: replica.At(served.Port), ServerName: served.RequiredNames()[0]},
		})
		t.inconclusive(err)
		if reply.Error != "" {
			t.fail(fmt.Errorf("%s %s serves no certificate: %s", replica.Name, served.Port, reply.Error))
		}
	}
	if ready == 0 {
		t.fail(fmt.Errorf("no pod of %s is ready", served.Party))
	}
	for _, name := range slices.Sorted(maps.Keys(of.Allow)) {
		if path := of.Allow[name]; path.Answer != nil && path.Answer.Scheme == "https" && slices.Contains(of.Expand(path.To...), served.Party) {
			t.answers(ctx, path, workload.IsReady)
		}
	}
}
