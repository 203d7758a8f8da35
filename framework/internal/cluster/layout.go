package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/addons"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// chosenLayout is a cluster's layout, and whether --platform asked for it.
type chosenLayout struct {
	addons.Layout
	Asked bool `json:"asked,omitempty"`
}

// CheckPlatform refuses, before anything starts, a platform that our own cluster cannot be for some suites.
func (o Options) CheckPlatform(suites ...*subject.Suite) error {
	if o.Kubeconfig != "" || o.Platform == "" {
		return nil
	}
	_, err := o.layoutFor(origin{}, suites)
	return err
}

// layoutFor also refuses a layout that cannot have the IP family that was asked for, or else the kept cluster's.
func (o Options) layoutFor(kept origin, suites []*subject.Suite) (chosenLayout, error) {
	layout, err := chooseLayout(o.Platform, kept.Layout, suites)
	if layout.OnlyIPv4() && cmp.Or(o.IPFamily, kept.Settings.IPFamily, netpol.IPv4Only) != netpol.IPv4Only {
		return layout, fmt.Errorf("wireproof's %s cluster has only IPv4: give --ip-family ipv4", layout)
	}
	return layout, err
}

func hasFixedPolicies(suite *subject.Suite) bool { return suite.FixedPolicies }

// chooseLayout returns the layout to judge some suites on. A kept cluster's stays if it suits them, or if it was asked for and
// they can run on it.
func chooseLayout(asked platform.ID, kept chosenLayout, suites []*subject.Suite) (chosenLayout, error) {
	suitable := addons.Runnable()
	for _, suite := range suites {
		if listed := suite.Platforms(); len(listed) > 0 {
			suitable = slices.DeleteFunc(listed, func(id platform.ID) bool { return !slices.Contains(suitable, id) })
		}
	}
	needsOpenShift := slices.IndexFunc(suites, (*subject.Suite).NeedsOpenShift)
	switch {
	case asked != "" && !slices.Contains(addons.Runnable(), asked):
		return chosenLayout{}, fmt.Errorf("--platform: wireproof cannot start a cluster like %s: "+
			"every run computes its result, and --kubeconfig judges a real one",
			asked)
	case (asked == platform.K3s || asked == "" && kept.KubeRouter && kept.Platform == platform.OpenShift) && slices.ContainsFunc(suites, hasFixedPolicies):
		return chosenLayout{}, errors.New("--policy-set: the fixed set has a CiliumNetworkPolicy, so it needs --platform openshift")
	case asked == platform.K3s && needsOpenShift >= 0:
		return chosenLayout{Layout: addons.Layout{Platform: platform.OpenShift, KubeRouter: true}, Asked: true}, nil
	case asked != "" && asked != platform.OpenShift && needsOpenShift >= 0:
		return chosenLayout{}, fmt.Errorf("--platform: the %s suite needs OpenShift's namespaces or TLS profile, which %s does not have", suites[needsOpenShift].Name(), asked)
	case asked != "":
		return chosenLayout{Layout: addons.LayoutOf(asked), Asked: true}, nil
	case needsOpenShift >= 0 && kept.Platform != platform.OpenShift:
		return chosenLayout{Layout: addons.LayoutOf(platform.OpenShift)}, nil
	case needsOpenShift >= 0, kept.Asked, slices.Contains(suitable, kept.Platform):
		return kept, nil
	case len(suitable) > 0:
		return chosenLayout{Layout: addons.LayoutOf(suitable[0])}, nil
	default:
		return chosenLayout{Layout: addons.LayoutOf(platform.Kubernetes)}, nil
	}
}
