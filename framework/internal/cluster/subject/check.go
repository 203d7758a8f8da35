package subject

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

const certManager = "cert-manager.io"

// Check says why a suite's choice cannot be installed, as far as that shows without a cluster.
func (s *Suite) Check() error {
	err := s.Choice.check(s.Contract, "install")
	if err == nil && s.Choice.Earlier != nil {
		err = s.Choice.Earlier.check(s.Contract, "install.upgradeFrom")
	}
	if s.File != "" {
		return spelling.Reread(s.File).Locate(err)
	}
	// With no file, the manifests are those of a flag.
	if mistake, is := errors.AsType[*spelling.Mistake](err); is && mistake.Place == "install.manifests" {
		return errors.New(mistake.Cause)
	}
	return err
}

func (c *Choice) check(of *contract.Contract, place string) (err error) {
	if c.Image != "" && len(c.Manifests) == 0 {
		return spelling.Mistakef(place+".manifests", "an operator's image needs its manifests too")
	}
	if c.checked, err = c.render(of, render.Target{}); err != nil {
		return spelling.Mistakef(place+".manifests", "%v", err)
	}
	objects := render.Plain(c.checked.objects)
	if len(objects) > 0 && of.Install.Operator != "" && OperatorIn(objects, of) == nil {
		return spelling.Mistakef(place+".manifests", "the manifests hold no Deployment %s, which the %s contract names as its operator%s",
			of.Install.Operator, of.Name, c.deploymentHint(objects, of.Install.Operator))
	}
	if !c.checked.hasChart && len(c.Options.Release)+len(c.Options.ValuesFiles)+len(c.Options.Values) > 0 && place == "install" && c.FromContract {
		return spelling.Mistakef(place+".manifests", "release, valuesFiles and values are for a Helm chart, and none of these is one")
	}
	for _, object := range c.checked.objects {
		if object.GroupVersionKind().Group == certManager && !of.Install.CertManager && !slices.Contains(groupsDefinedIn(objects), certManager) {
			return spelling.Mistakef("install.certManager", "must be true, since %s holds %s", object.File, kube.Describe(object.Unstructured))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Images)) {
		if err := namesOneImage(name, objects); err != nil {
			return spelling.Mistakef(place+".images."+name, "%v", err)
		}
	}
	return nil
}

func (c *Choice) deploymentHint(objects kube.Objects, operator contract.Name) string {
	var names []string
	for _, object := range ofKinds(objects, "Deployment") {
		names = append(names, client.ObjectKeyFromObject(object).String())
	}
	switch {
	case len(names) > 0:
		return cmp.Or(spelling.Hint(string(operator), names), "; they hold "+strings.Join(names, ", "))
	case c.Options.Flat:
		return `; folders inside a folder need "version: 2"`
	default:
		return ""
	}
}

// OperatorIn returns the Deployment that a contract names as its operator.
func OperatorIn(objects kube.Objects, of *contract.Contract) *unstructured.Unstructured {
	for _, object := range objects {
		if object.GetKind() == "Deployment" && client.ObjectKeyFromObject(object) == of.Install.Operator.Key() {
			return object
		}
	}
	return nil
}

// groupsDefinedIn returns the API groups of the CRDs among objects.
func groupsDefinedIn(objects kube.Objects) (groups []string) {
	for _, crd := range ofKinds(objects, crdKind) {
		_, group, _ := strings.Cut(crd.GetName(), ".")
		groups = append(groups, group)
	}
	return groups
}
