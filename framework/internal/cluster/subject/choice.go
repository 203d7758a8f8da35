package subject

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/render"
	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// Choice is a user's own subject. The zero value chooses the reference operator. Its paths are absolute.
type Choice struct {
	Image        string            `json:"image,omitempty"`
	OperandImage string            `json:"operandImage,omitempty"`
	Manifests    []string          `json:"manifests,omitempty"`
	Images       map[string]string `json:"images,omitempty"`
	Options      render.Options    `json:"options,omitzero"`
	// FromContract is set when no flag had a part in the choice.
	FromContract bool `json:"fromContract,omitempty"`
	// Earlier is the build that an upgrade starts from.
	Earlier *Choice `json:"earlier,omitempty"`

	// checked saves rendering again what Check has rendered.
	checked *shipment
}

// IsZero reports whether nothing was chosen.
func (c Choice) IsZero() bool { return c.Image == "" && c.OperandImage == "" && len(c.Manifests) == 0 }

// Flags returns the flags that make this choice.
func (c Choice) Flags() []string {
	var flags []string
	if c.Image != "" {
		flags = append(flags, "--operator-image", c.Image)
	}
	if c.OperandImage != "" {
		flags = append(flags, "--operand-image", c.OperandImage)
	}
	for _, name := range c.Manifests {
		flags = append(flags, "--manifests", name)
	}
	return flags
}

// Choose checks the subject flags, before anything slow starts. Relative paths start at dir.
func Choose(dir, image, operandImage string, manifests []string) (choice Choice, err error) {
	if choice.Image, err = locate(dir, image); err != nil {
		return choice, err
	}
	if choice.OperandImage, err = locate(dir, operandImage); err != nil {
		return choice, err
	}
	for _, file := range manifests {
		choice.Manifests = append(choice.Manifests, within(dir, file))
		if err == nil {
			err = exists(within(dir, file))
		}
	}
	return choice, err
}

// ChooseOwn makes the choice that a user's contract states. Each part that flags gave replaces its key.
// Paths start at dir, and an error holds mistakes with their places in the contract.
func (s *Suite) ChooseOwn(dir string, flags Choice) (err error) {
	install := s.Contract.Install
	if flags.Image+flags.OperandImage != "" && install.Operator == "" {
		return spelling.Mistakef("install.operator", "missing; it names the Deployment that an image is put in")
	}
	stated := contract.Build{
		Image: install.Image, OperandImage: install.OperandImage, Manifests: install.Manifests,
		ValuesFiles: install.ValuesFiles, Values: install.Values, Images: install.Images,
	}
	if flags.Image != "" {
		stated.Image = ""
	}
	if flags.OperandImage != "" {
		stated.OperandImage = ""
	}
	if len(flags.Manifests) > 0 {
		stated.Manifests = nil
	}
	flags.FromContract = flags.IsZero()
	flags.Options = render.Options{Release: install.Release, Flat: install.AsKubectl && len(flags.Manifests) == 0}
	if s.Choice, err = flags.with(dir, "install", stated); err != nil || install.UpgradeFrom == nil {
		return err
	}
	earlier, err := s.Choice.with(dir, "install.upgradeFrom", *install.UpgradeFrom)
	s.Choice.Earlier = &earlier
	return err
}

// with returns the choice with each key that a build gives in place of its own.
func (c Choice) with(dir, place string, build contract.Build) (changed Choice, err error) {
	image := func(key, given, otherwise string) string {
		if given == "" {
			return otherwise
		}
		found, missing := locate(dir, given)
		if missing != nil {
			err = errors.Join(err, spelling.Mistakef(place+"."+key, "%v", missing))
		}
		return found
	}
	files := func(key string, given, otherwise []string) (found []string) {
		if given == nil {
			return otherwise
		}
		for i, file := range given {
			found = append(found, within(dir, file))
			if missing := exists(found[i]); missing != nil {
				err = errors.Join(err, spelling.Mistakef(fmt.Sprintf("%s.%s[%d]", place, key, i), "%v", missing))
			}
		}
		return found
	}
	c.Image, c.OperandImage = image("image", build.Image, c.Image), image("operandImage", build.OperandImage, c.OperandImage)
	c.Manifests = files("manifests", build.Manifests, c.Manifests)
	c.Options.ValuesFiles = files("valuesFiles", build.ValuesFiles, c.Options.ValuesFiles)
	if build.Values != nil {
		c.Options.Values = build.Values
	}
	if build.Images != nil {
		c.Images = map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(build.Images)) {
			c.Images[name] = image("images."+name, build.Images[name], "")
		}
	}
	return c, err
}

func within(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}

// exists names the nearest neighbour of a file that does not.
func exists(file string) error {
	_, err := os.Stat(file)
	if err == nil {
		return nil
	}
	var names []string
	entries, _ := os.ReadDir(filepath.Dir(file))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return fmt.Errorf("%w%s", err, spelling.Hint(filepath.Base(file), names))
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
		return "", exists(within(dir, image))
	}
	if _, err := name.ParseReference(image); err != nil {
		return "", fmt.Errorf("%s is neither a file nor an image reference", image)
	}
	return image, nil
}
