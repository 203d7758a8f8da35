package checks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/utils/ptr"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/ports"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// ListenerSpecs declares an advisory for each thing that no port of any subject should do. They need no key of the contract.
func ListenerSpecs() {
	for _, advisory := range ports.Advisories() {
		ginkgo.It(advisory.ID+" "+advisory.Title, ginkgo.Label("tls", "advisory"), suite.Needs(suite.ACluster), func(ctx ginkgo.SpecContext) {
			seen := scan(ctx)
			findings, gaps, judged := advisory.Find(seen.Table(), ports.CalendarOf(suite.Now(), manifests()))
			if len(seen.Listeners) == 0 {
				suite.Must(seen.Unasked)
			}
			if !judged && seen.Unasked == nil {
				suite.NotApplicable("no pod of the subject's has such a port, other than on loopback")
			}
			suite.Gap(errors.Join(seen.Unasked, result.Join(gaps)))
			ginkgorun.Current().Advise(findings...)
		})
	}
}

// scans has the one scan that a suite's specs share, until one of them disrupts the subject.
var scans = map[*ginkgorun.Job]ports.Scan{}

// scan returns the subject's listeners, with those of further parties. In a disruptive spec it asks them again each time.
func scan(ctx context.Context, parties ...string) ports.Scan {
	spec := ginkgorun.Current()
	spec.Require(ginkgorun.NeedsCluster)
	parties = append(parties, ptr.Deref(spec.Contract.TLS, contract.TLS{}).Parties()...)
	if slices.Contains(ginkgo.CurrentSpecReport().Labels(), ginkgorun.Disruptive) {
		delete(scans, spec.Job)
		return withListeners(ctx, podsNow(ctx, parties))
	}
	seen, done := scans[spec.Job]
	if !done || slices.ContainsFunc(parties, func(name string) bool { return seen.Parties[name] == nil }) {
		// It waits for pods that are starting or ending. What still keeps one from being asked is in the scan.
		// They are asked again only once they have changed: a pod whose agent died gets another, which cannot be removed.
		scanned := ""
		_ = suite.Within(ctx, wait.CachesFilled, func(context.Context) error {
			if now := podsNow(ctx, parties); stateOf(now) != scanned {
				seen, scanned = withListeners(ctx, now), stateOf(now)
			}
			if ginkgorun.IsOutOfReach(seen.Unasked) || seen.Unasked == nil {
				return nil
			}
			return seen.Unasked
		})
		scans[spec.Job] = seen
	}
	spec.Evidence.Ports = seen.Table()
	for i := range spec.Evidence.Ports {
		spec.Evidence.Ports[i].Suite = spec.Name()
	}
	for _, line := range seen.Notes {
		note("%s", line)
	}
	return seen
}

// stateOf is never empty.
func stateOf(found ports.Scan) string {
	lines := []string{fmt.Sprint(found.Unasked)}
	for i := range found.Pods {
		lines = append(lines, fmt.Sprint(found.Pods[i].UID, workload.IsReady(&found.Pods[i])))
	}
	return strings.Join(lines, "\n")
}

// podsNow returns a scan that has its pods, and no listeners yet.
func podsNow(ctx context.Context, parties []string) (seen ports.Scan) {
	seen.Parties, seen.Unasked = podsOfParties(ctx, parties)
	pods, err := footprint.AllPods(ctx, ginkgorun.Current().Directory(), slices.Concat(slices.Collect(maps.Values(seen.Parties))...)...)
	seen.Unasked = errors.Join(seen.Unasked, err)
	for _, pod := range pods {
		switch {
		case workload.IsRunning(&pod):
			seen.Pods = append(seen.Pods, pod)
		case !workload.RunsToCompletion(&pod):
			seen.Unasked = errors.Join(seen.Unasked, fmt.Errorf("the pod %s does not run, so its ports are not known", ports.NameOf(&pod)))
		}
	}
	return seen
}

func withListeners(ctx context.Context, seen ports.Scan) ports.Scan {
	var err error
	// A wait's deadline must not make an agent look dead.
	seen.Listeners, seen.Notes, err = ginkgorun.Current().Network().Scan(context.WithoutCancel(ctx), seen.Pods)
	seen.Unasked = errors.Join(seen.Unasked, err, result.Join(seen.Unready()))
	return seen
}

// podsOfParties names the real pods of each restricted party, and of some that must have one.
func podsOfParties(ctx context.Context, needed []string) (names map[string][]string, failures error) {
	names = map[string][]string{}
	for _, name := range prose.Distinct(slices.Concat(suite.Contract().RestrictedParties(), needed)) {
		members, err := ginkgorun.Current().Directory().Find(ctx, []string{name})
		names[name], failures = []string{}, errors.Join(failures, err)
		for _, member := range members[name] {
			if member.Kind == party.RealPod && member.Pod != nil {
				names[name] = append(names[name], member.Name)
			}
		}
		if err == nil && len(names[name]) == 0 && slices.Contains(needed, name) {
			failures = errors.Join(failures, fmt.Errorf("no pod of the party %s runs, so its ports are not known", name))
		}
	}
	return names, failures
}
