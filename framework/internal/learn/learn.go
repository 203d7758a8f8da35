// Package learn drafts a contract from an operator's objects and traffic.
package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/learn/draft"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/operand"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Run watches an operator at work, to draft its contract.
type Run struct {
	Cluster cluster.Cluster
	// Suite has a contract with only a name, platforms and "install".
	Suite   *subject.Suite
	Command judge.UserCommand
}

// Do returns the draft, if it got that far, and the exit status. A draft that may lack a path says so, and its status is not 0.
func (l Run) Do(ctx context.Context) (learned *draft.Draft, status int, err error) {
	changes := judge.Changes{Cluster: l.Cluster}
	err = l.Cluster.Prepare(ctx, []*subject.Suite{l.Suite})
	if err == nil && l.Cluster.Known().Access.Run == nil {
		err = changes.TraceFlows(ctx)
	}
	if err == nil {
		learned, status, err = l.watch(ctx)
	}
	err = errors.Join(err, changes.Undo(ctx), l.Cluster.Close(ctx))
	switch {
	case errors.Is(err, draft.ErrNoSubject), errors.Is(err, cluster.ErrNoHubble):
		status = result.StatusBadInput
	case status == result.StatusPassed && (err != nil || len(learned.Incomplete) > 0):
		status = result.StatusInconclusive
	}
	return learned, status, err
}

func (l Run) watch(ctx context.Context) (learned *draft.Draft, status int, err error) {
	known := l.Cluster.Known()
	running := draft.Subject{Reader: known.Kube, Of: l.Suite.Contract}
	if installed := l.Suite.Installed; installed != nil {
		running.Shipped = slices.Concat(installed.Manifests, installed.Resources)
	}
	workloads, err := running.Workloads(ctx)
	if err != nil {
		return nil, status, err
	}
	operands, err := operand.Start(ctx, known.Kube, workloads, running.Shipped)
	if err != nil {
		return nil, status, err
	}
	defer func() { _ = operands.Stop() }()
	recorder, err := flows.Start(ctx, known.Kube, namespacesOf(workloads))
	if err != nil {
		return nil, status, err
	}
	defer recorder.Close()
	recorder.Resolver = known.Resolver
	// An instance that is there already is learnt like one that the command makes.
	present := operands.Findings()
	ofInstances := present.Workloads(present.CanRestrict)
	all := prose.Distinct(slices.Concat(workloads, ofInstances))
	workloads = slices.DeleteFunc(workloads, func(ref workload.Ref) bool { return slices.Contains(ofInstances, ref) })
	err = known.Log.Watch(ctx, "see a packet arrive at each pod", recorder.Begin)
	if err == nil && known.Access.Run == nil {
		// The flows of its start are wanted too.
		err = known.Log.Watch(ctx, "restart the operator", func(ctx context.Context) error { return l.Suite.Restart(ctx, known.Kube, all) })
	}
	if err != nil {
		return nil, status, known.Resolver.Explain(err)
	}
	running.Answers = recorder.Answers
	survey, err := running.Survey(ctx, workloads)
	if err != nil {
		return nil, status, err
	}
	survey.Platforms = prose.Distinct(append(survey.Platforms, known.Access.Platform))
	survey.Remarks = append([]string{l.provenance()}, survey.Remarks...)
	if len(l.Command) > 0 {
		if _, err := l.Command.Run(ctx, known); err != nil {
			survey.Lackf("%v", known.Resolver.Explain(err))
			status = result.StatusFailed
		}
	}
	connections, err := recorder.End(ctx, operands.Findings().Pods())
	if ctx.Err() != nil {
		return nil, result.StatusInconclusive, ctx.Err()
	} else if err != nil {
		survey.Lackf("flows may have been lost: %v", err)
	}
	if err := errors.Join(operands.Stop(), survey.AddOperands(ctx, operands.Findings())); err != nil {
		survey.Lackf("operands may have been missed: %v", err)
	}
	survey.AddSeen(connections)
	lookups, err := known.Resolver.Lookups()
	if err != nil {
		survey.Lackf("lookups may have been missed: %v", err)
	}
	survey.AddLookups(lookups)
	return survey.Draft, status, nil
}

func (l Run) provenance() string {
	const head = "Written by `wireproof learn` from the operator's objects"
	switch existing := l.Cluster.Known().Access.Run != nil; {
	case len(l.Command) == 0:
		return head + ". NO COMMAND WAS RUN, so a path that only real work uses is not here."
	case existing:
		return fmt.Sprintf("%s, and its traffic during: %s. A path that this did not use, as at the operator's start, is not here.", head, l.Command)
	default:
		return fmt.Sprintf("%s, and its traffic while it started and during: %s. A path that this did not use is not here.", head, l.Command)
	}
}

func namespacesOf(workloads []workload.Ref) (names []string) {
	for _, ref := range workloads {
		names = append(names, ref.Key.Namespace)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
