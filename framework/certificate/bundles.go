package certificate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
	"github.com/wireproof/wireproof/framework/suite"
)

// Bundles holds the PEM bundles with which callers verify one Service, by the name of their holder.
type Bundles map[string][]byte

// BundleReader finds the bundles for a Service.
type BundleReader func(context.Context, contract.Name) (Bundles, error)

// These read the caBundle of each hook that calls a Service and verifies it: admission webhooks, conversion webhooks, or those and APIServices.
var (
	AdmissionBundles  = bundlesOf(apihook.AdmissionWebhooks)
	ConversionBundles = bundlesOf(apihook.ConversionWebhooks)
	HookBundles       = bundlesOf(apihook.All)
)

func bundlesOf(list apihook.Lister) BundleReader {
	return func(ctx context.Context, service contract.Name) (Bundles, error) {
		hooks, err := list(ctx, suite.Objects())
		bundles := Bundles{}
		for _, hook := range hooks {
			if hook.Service == service.Key() && hook.Verifies() {
				bundles[hook.Title] = hook.CABundle
			}
		}
		return bundles, suite.Inconclusive(err)
	}
}

// Trusted passes when every bundle verifies what each replica serves as the named certificate of the contract.
func Trusted(name string, readers ...BundleReader) suite.Check {
	return func(ctx context.Context) error {
		expected := suite.Contract().Certificates[name]
		served, err := Served(ctx, expected)
		if err != nil {
			return err
		}
		all := Bundles{}
		for _, read := range readers {
			bundles, err := read(ctx, expected.Service)
			if err != nil {
				return err
			}
			maps.Copy(all, bundles)
		}
		return all.Verify(expected.RequiredNames()[0], served...)
	}
}

// Each judges each distinct bundle once, since many holders share one.
func (b Bundles) Each(judge func(Seen) error) (failures error) {
	holders := map[string][]string{}
	for _, holder := range slices.Sorted(maps.Keys(b)) {
		holders[string(b[holder])] = append(holders[string(b[holder])], holder)
	}
	for _, encoded := range slices.Sorted(maps.Keys(holders)) {
		bundle, err := Parse("the caBundle of "+strings.Join(holders[encoded], ", "), []byte(encoded))
		if err == nil {
			err = judge(bundle)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// Verify says which bundle does not verify which of the served chains, for a host.
func (b Bundles) Verify(host string, served ...Seen) error {
	return b.Each(func(bundle Seen) (failures error) {
		for _, one := range served {
			failures = errors.Join(failures, one.VerifiedBy(bundle, host, suite.Now()))
		}
		return failures
	})
}
