package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/learn/draft"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/yamltext"
)

// Request describes the operator to learn from.
type Request struct {
	Install contract.Install
	// Images are NAME=IMAGE.
	Images []string
	// Contract is a file whose name and "install" take the place of the others.
	Contract string
	// Platform, if set, is listed beside the usual ones.
	Platform platform.ID
}

// platforms are those that every learnt contract lists, and the one that was asked for.
func (r Request) platforms() (ids []string) {
	for _, id := range []platform.ID{platform.Kubernetes, platform.K3s, platform.EKS, platform.GKE, platform.AKS, r.Platform} {
		ids = append(ids, string(id))
	}
	return prose.Distinct(ids)
}

// FromDump describes the policies of a dump.
func (r Request) FromDump(ctx context.Context, catalogue judge.Catalogue, input dump.Input, unmet draft.Unmet) (*draft.Draft, error) {
	objects, err := input.Read()
	if err != nil {
		return nil, err
	}
	return draft.Describe(ctx, nameFor(catalogue, cmp.Or(input.Namespace, "described")),
		objects, input.Namespace, r.platforms(), unmet)
}

// nameFor makes a contract's name of a text. It is not that of a suite.
func nameFor(catalogue judge.Catalogue, text string) string {
	name := cmp.Or(draft.Name(strings.TrimSuffix(text, "-system")), "operator")
	if name == "setup" || name == judge.GeneralSuite || slices.ContainsFunc(catalogue.Suites, func(suite judge.Entry) bool { return suite.Name == name }) {
		return "my-" + name
	}
	return name
}

// Subject returns a suite whose contract has only a name, platforms and "install", checked as any contract's is.
func (r Request) Subject(catalogue judge.Catalogue, existing bool) (*subject.Suite, error) {
	seed, file := contract.Contract{Install: r.Install}, "the flags"
	for _, pair := range r.Images {
		name, image, _ := strings.Cut(pair, "=")
		if name == "" || image == "" {
			return nil, fmt.Errorf("--image: %q is not NAME=IMAGE, such as manager=bin/manager", pair)
		} else if seed.Install.Images == nil {
			seed.Install.Images = map[string]string{}
		}
		seed.Install.Images[name] = image
	}
	seed.Name = nameFor(catalogue, cmp.Or(r.Install.Operator.Key().Name, r.Install.Namespace))
	if r.Contract != "" {
		selection, err := judge.Load(catalogue, judge.Request{Contract: r.Contract})
		if err != nil {
			return nil, err
		}
		given := selection.Named(selection.Suite).Contract
		seed, file = contract.Contract{Name: given.Name, Install: given.Install}, r.Contract
	}
	seed.Version, seed.Install.UpgradeFrom = contract.LatestVersion, nil
	seed.Platforms = r.platforms()
	switch install := seed.Install; {
	case !existing && len(install.Manifests) == 0:
		return nil, fmt.Errorf("%s: install.manifests: missing; without --kubeconfig the operator is installed from them", file)
	case existing && install.Namespace == "" && install.Operator == "":
		return nil, errors.New("with --kubeconfig, say where the operator runs, with --namespace or --operator")
	}
	// A contract must check something to be read at all.
	checked := seed
	checked.Conditions = []contract.Condition{{APIVersion: "v1", Kind: "Node", Name: "any", Type: "Ready", Status: "True"}}
	if _, err := contract.Parse(file, []byte(yamltext.Inline(checked))); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), file+":1:", file+":"))
	}
	suite := &subject.Suite{Contract: &seed, File: file}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	if err := suite.ChooseOwn(dir, subject.Choice{}); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return suite, suite.Check()
}
