package subject

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
)

// Choose checks what a user gave, before anything slow starts. Relative paths start at dir.
func Choose(dir, image, operandImage string, manifests []string) (choice Choice, err error) {
	if choice.Image, err = locate(dir, image); err != nil {
		return choice, err
	}
	if choice.OperandImage, err = locate(dir, operandImage); err != nil {
		return choice, err
	}
	for _, file := range manifests {
		choice.Manifests = append(choice.Manifests, within(dir, file))
	}
	if image != "" && len(manifests) == 0 {
		return choice, errors.New("an operator's image needs its manifests too")
	}
	_, err = kube.ReadPaths(choice.Manifests...)
	return choice, err
}

func within(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}

// locate returns an image's file as an absolute path, or its reference as it is.
func locate(dir, image string) (string, error) {
	if image == "" {
		return "", nil
	}
	info, missing := os.Stat(within(dir, image))
	if missing == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder, and an image is a reference, an archive or a Linux binary", image)
	}
	if missing == nil {
		return within(dir, image), nil
	}
	_, noFolder := os.Stat(within(dir, filepath.Dir(image)))
	meantAFile := filepath.IsAbs(image) || strings.HasPrefix(image, ".") || (strings.Contains(image, "/") && noFolder == nil) ||
		slices.Contains([]string{".tar", ".gz", ".tgz"}, filepath.Ext(image))
	if meantAFile {
		return "", missing
	}
	if _, err := name.ParseReference(image); err != nil {
		return "", fmt.Errorf("%s is neither a file nor an image reference", image)
	}
	return image, nil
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

// Check says why a suite's choice cannot be installed.
func (s *Suite) Check() error {
	if len(s.Choice.Manifests) == 0 || s.Contract.Install.Operator == "" {
		return nil
	}
	objects, err := kube.ReadPaths(s.Choice.Manifests...)
	if err == nil && OperatorIn(objects, s.Contract) == nil {
		return fmt.Errorf("the manifests hold no Deployment %s, which the %s contract names as its operator; folders inside a folder are not read",
			s.Contract.Install.Operator, s.Name())
	}
	return err
}
