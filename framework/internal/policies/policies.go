// Package policies writes the NetworkPolicies that meet a contract, and proves them on a cluster.
package policies

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Request names a contract, and says what to write its policies for.
type Request struct {
	judge.Request
	Plugin netpol.Plugin
	// Platform takes the place of the contract's platforms. In a trial it is the cluster's layout, and joins them.
	Platform platform.ID
	// Dump shows the workloads and nodes, in place of the contract's manifests.
	Dump string
	// Unit and Exclude choose from it.
	Unit    string
	Exclude []string
}

// Write prints the policies, and returns the exit status.
func Write(ctx context.Context, catalogue judge.Catalogue, request Request) (int, error) {
	selection, err := judge.Load(catalogue, request.Request)
	if err != nil {
		return result.StatusBadInput, err
	}
	set, err := request.derive(ctx, selection.Named(selection.Suite), false)
	if err != nil {
		return result.StatusBadInput, err
	}
	if len(set.Platforms) == 0 {
		return printSet(set, result.StatusPassed, nil)
	}
	return printSet(set, result.StatusPassed, nil, "Only computed: no packet has tried them. `policies --prove` does.")
}

// Unmet says why Write, with no flag, would not end with status 0 for a contract that has no manifests.
func Unmet(ctx context.Context, of *contract.Contract) []string {
	set, err := Request{Plugin: netpol.AsDocumented}.derive(ctx, &subject.Suite{Contract: of}, false)
	if err != nil {
		return []string{err.Error()}
	}
	return set.Gaps
}

// platformsFor returns those to write for. With a plugin, they are the ones that may run it, unless none is known to.
func (r Request) platformsFor(of *contract.Contract, isTrial bool) (ids []string) {
	listed := of.Listed()
	if asked, err := platform.Parse(string(r.Platform)); err == nil && isTrial {
		listed = append(listed, asked)
	} else if err == nil {
		listed = []platform.Platform{asked}
	}
	mayRunIt := func(on platform.Platform) bool {
		return slices.ContainsFunc(on.Plugins, func(plugin netpol.Plugin) bool { return plugin.ID == r.Plugin.ID })
	}
	anyWillDo := r.Plugin.ID == netpol.AsDocumented.ID || !slices.ContainsFunc(listed, mayRunIt)
	for _, on := range listed {
		if anyWillDo || mayRunIt(on) {
			ids = append(ids, string(on.ID))
		}
	}
	return prose.Distinct(ids)
}

// derive leaves the suite's contract listing the platforms that the policies are for.
func (r Request) derive(ctx context.Context, suite *subject.Suite, isTrial bool) (derive.Set, error) {
	if suite == nil {
		return derive.Set{}, errors.New("no contract is named")
	} else if len(suite.Contract.RestrictedParties()) == 0 {
		return derive.Set{}, fmt.Errorf(`the contract %s needs no policy, since no party has "restricted: true"`, suite.Name())
	}
	if suite.Contract.HasRoles() {
		suite.Contract.Platforms = r.platformsFor(suite.Contract, isTrial)
	} else if !isTrial && r.Platform != "" && r.Platform != suite.Contract.Platform().ID {
		return derive.Set{}, fmt.Errorf(`--platform: the contract %s names its own DNS and API server: `+
			`give it "version: 3", and the parties dns and api-server`,
			suite.Name())
	}
	input := dump.Input{Path: r.Dump, Stdin: os.Stdin, Namespace: suite.Contract.Install.Namespace, Unit: r.Unit, Exclude: r.Exclude}
	// The policies that a chart may have for some APIs have no bearing on those that are derived.
	input.APIVersions = []string{}
	if r.Dump == "" {
		shipped, err := suite.Shipped()
		if err != nil {
			return derive.Set{}, err
		}
		list, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": append(kube.Objects{}, shipped...)})
		if err != nil {
			return derive.Set{}, err
		}
		input.Path, input.Stdin = "-", bytes.NewReader(list)
	}
	objects, err := input.Read()
	if err != nil {
		return derive.Set{}, err
	}
	lacking := objects.Unreadable()
	for _, gap := range objects.Gaps() {
		lacking = append(lacking, gap.Message)
	}
	if r.Dump != "" && len(lacking) > 0 {
		return derive.Set{}, fmt.Errorf("some of --dump could not be read:\n%s", strings.Join(lacking, "\n"))
	}
	return derive.Policies(derive.World(ctx, suite.Contract, objects), r.Plugin)
}

// printSet prints even policies that fall short, with that said in them and in the status.
func printSet(set derive.Set, status int, err error, remarks ...string) (int, error) {
	if _, unwritten := fmt.Print(set.YAML(remarks...)); unwritten != nil {
		return result.StatusInconclusive, errors.Join(err, unwritten)
	}
	if len(set.Gaps) > 0 {
		inexact := fmt.Errorf("for %s, no policies meet this contract exactly:\n  %s", set.Target(), strings.Join(set.Gaps, "\n  "))
		return result.StatusFailed, errors.Join(err, inexact)
	}
	return status, err
}
