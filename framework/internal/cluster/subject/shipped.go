package subject

import (
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// Shipped renders the manifests that a user's contract names, with no cluster. Its images need not be at hand.
func (s *Suite) Shipped() (kube.Objects, error) {
	shipped, err := s.render(render.Target{})
	if err != nil {
		return nil, err
	}
	return render.Plain(shipped.objects), nil
}

// Rendered returns those manifests and the contract's resources, and for each path what the target leaves open.
func (s *Suite) Rendered(target render.Target) ([]render.Object, map[string]render.Unanswered, error) {
	shipped, err := s.render(target)
	if err != nil {
		return nil, nil, err
	} else if len(shipped.objects) == 0 {
		return nil, nil, fmt.Errorf("%s installs no manifests: give the path of those to audit", s.File)
	}
	for _, resource := range s.Contract.Install.Resources {
		shipped.add(render.Object{Unstructured: &unstructured.Unstructured{Object: resource}, File: s.File})
	}
	return shipped.objects, shipped.unanswered, nil
}

func (s *Suite) render(target render.Target) (*shipment, error) {
	install := s.Contract.Install
	choice := Choice{Options: render.Options{Release: install.Release, Flat: install.AsKubectl}}
	choice, err := choice.with(filepath.Dir(s.File), "install", contract.Build{
		Manifests:   install.Manifests,
		ValuesFiles: install.ValuesFiles,
		Values:      install.Values,
	})
	if err != nil {
		return nil, spelling.Reread(s.File).Locate(err)
	}
	return choice.render(s.Contract, target)
}

// Rendered returns copies of the objects that came from the user's files.
func (p Prepared) Rendered() []render.Object {
	objects := []render.Object{}
	for _, object := range slices.Concat(p.Manifests, p.Hooks) {
		if file := p.Files[kube.Describe(object)]; file != "" {
			objects = append(objects, render.Object{Unstructured: object.DeepCopy(), File: file})
		}
	}
	return objects
}

// Objects returns all that is known to be the subject's. Where wireproof did not install it, its manifests need not be at hand.
func (s *Suite) Objects() kube.Objects {
	if s.Installed != nil {
		return slices.Concat(s.Installed.Manifests, s.Installed.Hooks, s.Installed.Made)
	} else if s.File == "" {
		return nil
	}
	objects, _ := s.Shipped()
	return objects
}

// InstallFrom returns the contract's "install" as a file in another folder must write it. An absolute path stays so.
func (s *Suite) InstallFrom(dir string) contract.Install {
	moved := func(stated, found string) string {
		relative, err := filepath.Rel(dir, found)
		if err != nil || filepath.IsAbs(stated) || !filepath.IsAbs(found) {
			return stated
		}
		return relative
	}
	each := func(stated, found []string) []string {
		stated = slices.Clone(stated)
		for i := range stated {
			stated[i] = moved(stated[i], found[i])
		}
		return stated
	}
	install, choice := s.Contract.Install, s.Choice
	install.Image, install.OperandImage = moved(install.Image, choice.Image), moved(install.OperandImage, choice.OperandImage)
	install.Manifests, install.ValuesFiles = each(install.Manifests, choice.Manifests), each(install.ValuesFiles, choice.Options.ValuesFiles)
	install.Images = map[string]string{}
	for name, stated := range s.Contract.Install.Images {
		install.Images[name] = moved(stated, choice.Images[name])
	}
	return install
}
