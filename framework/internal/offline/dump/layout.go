package dump

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const timestampFile = "timestamp"

// file is where some objects came from.
type file struct {
	// name is for messages.
	name string
	// location includes the folders above the input, which may itself be a part
	// of a must-gather.
	location string
}

// wanted tells manifests from logs, and from the "._" files that macOS adds to
// an archive.
func wanted(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == timestampFile ||
		!strings.HasPrefix(base, "._") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(base))
}

var (
	gatheredList   = regexp.MustCompile(`/namespaces/([^/]+)/[^/]+/[^/]+$`)
	gatheredObject = regexp.MustCompile(`/(cluster-scoped-resources/[^/]+/[^/]+|namespaces/[^/]+/pods/[^/]+)/[^/]+$`)
)

// listNamespace returns NS for namespaces/NS/GROUP/PLURAL.yaml: an empty list
// has no other record of where it was taken.
func (f file) listNamespace() string {
	if match := gatheredList.FindStringSubmatch(f.location); match != nil {
		return match[1]
	}
	return ""
}
