package subject

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/cluster/images"
	"github.com/wireproof/wireproof/framework/internal/cluster/oci"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/report/result"
)

const operandVariable = "RELATED_IMAGE_OPERAND_IMAGE"

// Prepared is a subject whose images are published: the objects to apply, with those images in them.
type Prepared struct {
	Subject   result.Subject `json:"subject"`
	Choice    Choice         `json:"choice"`
	Manifests kube.Objects   `json:"manifests"`
	Resources kube.Objects   `json:"resources"`
}

// Prepare gets a suite's subject ready to install. The manifests are used as they are, but for the images.
func (s *Suite) Prepare(ctx context.Context, maker images.Maker) (prepared Prepared, err error) {
	prepared = Prepared{Choice: s.Choice, Subject: result.Subject{Suite: s.Name(), Name: "manifests", Image: s.Choice.Image, OperandImage: s.Choice.OperandImage}}
	for _, resource := range s.Contract.Install.Resources {
		prepared.Resources = append(prepared.Resources, &unstructured.Unstructured{Object: resource})
	}
	files := s.Choice.Manifests
	if s.IsReference() {
		files = []string{maker.Tree.Path(s.Bundle.Reference.Manifests)}
	}
	if prepared.Manifests, err = kube.ReadPaths(files...); err != nil || s.Contract.Install.Operator == "" {
		return prepared, err
	}
	container, err := mainContainer(OperatorIn(prepared.Manifests, s.Contract))
	if err != nil {
		return prepared, fmt.Errorf("the Deployment %s: %w", s.Contract.Install.Operator, err)
	}
	switch {
	case s.IsReference():
		prepared.Subject.Name = "reference"
		container["image"], err = s.Bundle.Reference.publish(ctx, maker, commandPath(container))
	case s.Choice.Image != "":
		prepared.Subject.Name = baseName(s.Choice.Image)
		container["image"], err = maker.FromUser(ctx, s.Name()+"-subject", s.Choice.Image, commandPath(container))
	default:
		prepared.Subject.Image = fmt.Sprint(container["image"])
	}
	if err != nil {
		return prepared, err
	}
	_, prepared.Subject.Digest, _ = strings.Cut(fmt.Sprint(container["image"]), "@")
	operand, err := s.operand(ctx, maker)
	if operand != "" {
		setVariable(container, operandVariable, operand)
		_, prepared.Subject.OperandDigest, _ = strings.Cut(operand, "@")
		if s.Choice.OperandImage == "" {
			prepared.Subject.OperandImage = s.operandName(maker.Source)
		}
	}
	return prepared, err
}

func (s *Suite) operand(ctx context.Context, maker images.Maker) (string, error) {
	bundled := s.Bundle.Operand
	switch {
	case s.Choice.OperandImage != "" && bundled != nil:
		return maker.FromUser(ctx, s.Name()+"-operand", s.Choice.OperandImage, bundled.Entrypoint)
	case s.Choice.OperandImage != "":
		return maker.FromUser(ctx, s.Name()+"-operand", s.Choice.OperandImage, "/operand")
	case bundled == nil:
		return "", nil
	case maker.Source == images.Pull:
		return bundled.Image, nil
	default:
		return maker.FromProgram(ctx, bundled.Program, bundled.Entrypoint)
	}
}

func (r *Reference) publish(ctx context.Context, maker images.Maker, command string) (string, error) {
	binary, err := maker.Tree.Binary(ctx, r.Program, maker.Arch)
	if err != nil {
		return "", err
	}
	data := oci.Files{}
	for inImage, folder := range r.Files {
		data[inImage] = within(maker.Tree.Root, folder)
	}
	if err := maker.AddUpstream(ctx, data, r.Upstream); err != nil {
		return "", err
	}
	return maker.FromFiles(ctx, r.Program.Name, command, oci.Files{command: binary}, data)
}

// mainContainer returns the container that kubectl would pick: the annotated one, or else the first.
func mainContainer(deployment *unstructured.Unstructured) (map[string]any, error) {
	if deployment == nil {
		return nil, errors.New("it is not in the manifests")
	}
	field, _, _ := unstructured.NestedFieldNoCopy(deployment.Object, "spec", "template", "spec", "containers")
	named, _, _ := unstructured.NestedString(deployment.Object, "spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/default-container")
	containers, _ := field.([]any)
	for _, entry := range containers {
		if container, ok := entry.(map[string]any); ok && (named == "" || container["name"] == named) {
			return container, nil
		}
	}
	return nil, errors.New("it has no container to put the image in")
}

// commandPath is where a binary must be for a container's command to find it.
func commandPath(container map[string]any) string {
	command, _, _ := unstructured.NestedStringSlice(container, "command")
	switch {
	case len(command) == 0:
		return "/operator"
	case path.IsAbs(command[0]):
		return command[0]
	case strings.Contains(command[0], "/"):
		dir, _ := container["workingDir"].(string)
		return path.Join("/", dir, command[0])
	default:
		return path.Join("/usr/bin", command[0])
	}
}

func setVariable(container map[string]any, name, value string) {
	variables, _ := container["env"].([]any)
	variables = slices.DeleteFunc(variables, func(entry any) bool {
		variable, _ := entry.(map[string]any)
		return variable["name"] == name
	})
	container["env"] = append([]any{map[string]any{"name": name, "value": value}}, variables...)
}

// baseName has no tag or digest, since dashboards key on it.
func baseName(image string) string {
	repository, _, _ := strings.Cut(image, "@")
	name, _, _ := strings.Cut(filepath.Base(repository), ":")
	return name
}

// Namespaces returns the Namespace objects of the manifests.
func (p Prepared) Namespaces() kube.Objects {
	return slices.DeleteFunc(slices.Clone(p.Manifests), func(object *unstructured.Unstructured) bool { return object.GetKind() != "Namespace" })
}
