package subject

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/result"
)

const operandVariable = "RELATED_IMAGE_OPERAND_IMAGE"

// Prepared is a subject whose images are published: the objects to apply, with those images in them.
type Prepared struct {
	Subject   result.Subject `json:"subject"`
	Choice    Choice         `json:"choice"`
	Manifests kube.Objects   `json:"manifests"`
	// Hooks are a chart's, in the order in which they run.
	Hooks     kube.Objects `json:"hooks,omitempty"`
	Resources kube.Objects `json:"resources"`
	// Made are the parties' Jobs and pods that the operator was seen to make. It may have deleted them since.
	Made kube.Objects `json:"made,omitempty"`
	// Kept names those of Manifests that Helm leaves in the cluster when it uninstalls or upgrades a chart.
	Kept kube.Objects `json:"kept,omitempty"`
	// Files says where each object came from, by its description.
	Files map[string]string `json:"files,omitempty"`
	// Digest is the same for two that would install the same.
	Digest string `json:"digest,omitempty"`
	// Earlier is the build that an upgrade starts from.
	Earlier *Prepared `json:"earlier,omitempty"`
	// ServiceCA is set when Manifests hold certificates that imitate those of OpenShift's service CA.
	ServiceCA bool `json:"serviceCA,omitempty"`

	// A chart is rendered again for the cluster, and gets the same images. Published has those that the user gave.
	HasChart      bool              `json:"hasChart,omitempty"`
	Published     map[string]string `json:"published,omitempty"`
	OperatorImage string            `json:"operatorImage,omitempty"`
	OperandImage  string            `json:"operandImage,omitempty"`
}

// Prepare gets a suite's subject ready to install. The manifests are used as they are, but for the images.
func (s *Suite) Prepare(ctx context.Context, maker images.Maker) (Prepared, error) {
	prepared, err := s.prepare(ctx, maker)
	if err != nil || s.Choice.Earlier == nil {
		return prepared, err
	}
	before := *s
	before.Choice = *s.Choice.Earlier
	earlier, err := before.prepare(ctx, maker)
	prepared.Earlier = &earlier
	if err == nil && earlier.Digest == prepared.Digest {
		err = &MistakeError{File: s.File, Place: "install.upgradeFrom", Cause: "this is the very build under test, so nothing would be upgraded"}
	}
	return prepared, err
}

func (s *Suite) prepare(ctx context.Context, maker images.Maker) (p Prepared, err error) {
	p = Prepared{Choice: s.Choice, Published: map[string]string{}}
	for _, resource := range s.Contract.Install.Resources {
		p.Resources = append(p.Resources, &unstructured.Unstructured{Object: resource})
	}
	source := s.Choice
	if s.IsReference() {
		source = Choice{Manifests: []string{maker.Tree.Path(s.Bundle.Reference.Manifests)}}
	}
	shipped := source.checked
	if shipped == nil {
		if shipped, err = source.render(s.Contract, render.Target{}); err != nil {
			return p, err
		}
	}
	if err := s.publish(ctx, maker, &p, shipped); err != nil {
		return p, err
	}
	if err := p.fill(shipped, s.Contract); err != nil {
		return p, err
	}
	s.describe(&p, shipped, maker.Source)
	inputs, err := json.Marshal([]any{shipped.digests, p.Published, p.OperatorImage, p.OperandImage, p.Resources})
	p.HasChart, p.Digest = shipped.hasChart, cache.Key(string(inputs))
	return p, err
}

// publishedAs is a key of Published. A binary gets an image for each command that it is run by.
func (p *Prepared) publishedAs(name string, container map[string]any) string {
	if filepath.IsAbs(p.Choice.Images[name]) {
		return name + " " + commandPath(container)
	}
	return name
}

func (s *Suite) publish(ctx context.Context, maker images.Maker, p *Prepared, shipped *shipment) (err error) {
	objects := render.Plain(shipped.objects)
	replaceImages(objects, func(image string, container map[string]any) string {
		if name := nameOf(image, s.Choice.Images); err == nil && name != "" && p.Published[p.publishedAs(name, container)] == "" {
			p.Published[p.publishedAs(name, container)], err = maker.FromUser(ctx, s.Name()+"-subject", s.Choice.Images[name], commandPath(container))
		}
		return image
	})
	if err != nil || s.Contract.Install.Operator == "" {
		return err
	}
	container, err := operatorContainer(objects, s.Contract)
	switch {
	case err != nil:
	case s.IsReference():
		p.OperatorImage, err = s.Bundle.Reference.publish(ctx, maker, commandPath(container))
	case s.Choice.Image != "":
		p.OperatorImage, err = maker.FromUser(ctx, s.Name()+"-subject", s.Choice.Image, commandPath(container))
	}
	if err == nil {
		p.OperandImage, err = s.operand(ctx, maker)
	}
	return err
}

// fill takes the objects of a shipment, and puts the published images in them.
func (p *Prepared) fill(shipped *shipment, of *contract.Contract) (err error) {
	p.take(shipped)
	replaceImages(slices.Concat(p.Manifests, p.Hooks), func(image string, container map[string]any) string {
		name := nameOf(image, p.Choice.Images)
		published := p.Published[p.publishedAs(name, container)]
		if name != "" && published == "" {
			err = fmt.Errorf("only on this cluster does the chart run %s as %s: set its values so that it does on any", image, commandPath(container))
		}
		return cmp.Or(published, image)
	})
	secrets, caErr := render.ServiceCA(p.Manifests)
	p.Manifests, p.ServiceCA = append(p.Manifests, secrets...), len(secrets) > 0
	if err = errors.Join(err, caErr); err != nil || of.Install.Operator == "" {
		return err
	}
	container, err := operatorContainer(p.Manifests, of)
	if err == nil && p.OperatorImage != "" {
		setImage(container, p.OperatorImage)
	}
	if err == nil && p.OperandImage != "" {
		setVariable(container, operandVariable, p.OperandImage)
	}
	return err
}

// describe names the subject for reports: by its operator's image or, with no operator, by the first that was replaced.
func (s *Suite) describe(p *Prepared, shipped *shipment, source images.Source) {
	p.Subject = result.Subject{Suite: s.Name(), Name: "manifests", OperandImage: s.Choice.OperandImage}
	given, running := s.Choice.Image, ""
	if container, none := operatorContainer(p.Manifests, s.Contract); none == nil {
		original, _ := operatorContainer(render.Plain(shipped.objects), s.Contract)
		given, running = cmp.Or(given, s.Choice.Images[nameOf(fmt.Sprint(original["image"]), s.Choice.Images)]), fmt.Sprint(container["image"])
	} else if len(p.Published) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(p.Published)))
		name, _, _ := strings.Cut(first, " ")
		given, running = s.Choice.Images[name], p.Published[first]
	}
	switch {
	case s.IsReference():
		p.Subject.Name = "reference"
	case given != "":
		p.Subject.Name, p.Subject.Image = baseName(given), given
	default:
		p.Subject.Image = running
	}
	_, p.Subject.Digest, _ = strings.Cut(running, "@")
	_, p.Subject.OperandDigest, _ = strings.Cut(p.OperandImage, "@")
	if p.OperandImage != "" && s.Choice.OperandImage == "" {
		p.Subject.OperandImage = s.Bundle.Operand.Version
		if s.buildsOperand(source) {
			p.Subject.OperandImage = "an imitation of " + p.Subject.OperandImage
		}
	}
}
