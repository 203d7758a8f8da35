package dump

import (
	"path"
	"regexp"
	"strings"
)

const timestampFile = "timestamp"

// file is where some objects came from.
type file struct {
	// name is for messages, and is from the top of the input.
	name string
	// path is as the user would open it. It is empty for standard input.
	path string
	// location includes the folders above the input, which may itself be a part
	// of a must-gather.
	location string
	// nesting counts the archives and compressions around it, and isEntry is false of the input itself.
	nesting int
	isEntry bool
	// isOneOfSeveral is set for an input whose name its entries need. isInProject is set for a file among source code.
	isOneOfSeveral, isInProject bool
}

// entry returns a file of a folder or an archive.
func (f *file) entry(name string) *file {
	inner := &file{name: name, location: path.Join("/", f.location, name), nesting: f.nesting, isEntry: true}
	if f.isEntry || f.isOneOfSeveral {
		inner.name = path.Join(f.name, name)
	}
	if f.path != "" {
		inner.path = path.Join(f.path, name)
	}
	return inner
}

const compressed = `(\.(gz|xz|zst|zstd|bz2))?$`

var (
	manifestName = regexp.MustCompile(`(?i)\.(ya?ml|json|jsonl|ndjson)` + compressed)
	archiveName  = regexp.MustCompile(`(?i)\.(tar|tgz|txz|tzst|tbz2?|zip)` + compressed)
	// sourceName is of a file that some other tool makes manifests from.
	sourceName = regexp.MustCompile(`(?i)\.(ya?ml|json)\.(j2|jinja2?|tmpl|tpl|template|gotmpl|erb|in|txt)$|\.(jsonnet|libsonnet|cue)$`)
)

func isManifest(name string) bool { return manifestName.MatchString(name) }

// wanted tells manifests and archives from logs, and from the "._" files that macOS adds to an archive.
func wanted(name string) bool {
	base := path.Base(name)
	return base == timestampFile || !strings.HasPrefix(base, "._") && (isManifest(base) || archiveName.MatchString(base))
}

var (
	gatheredList   = regexp.MustCompile(`/namespaces/([^/]+)/[^/]+/[^/]+$`)
	gatheredObject = regexp.MustCompile(`/(cluster-scoped-resources/[^/]+/[^/]+|namespaces/[^/]+/pods/[^/]+)/[^/]+$`)
)

// listNamespace returns NS for namespaces/NS/GROUP/PLURAL.yaml: an empty list
// has no other record of where it was taken.
func (f *file) listNamespace() string {
	if match := gatheredList.FindStringSubmatch(f.location); match != nil {
		return match[1]
	}
	return ""
}
