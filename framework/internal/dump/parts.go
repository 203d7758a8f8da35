package dump

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// part is what units are made of: a package that an installer renders, plain manifests, or what was captured from a cluster.
type part struct {
	*Dump
	name string
	// folder is set for plain manifests, and isPackage for the first.
	folder    string
	isPackage bool
	// assumesNamespace is set if whoever installs it chooses the namespace.
	assumesNamespace bool

	// needsInput is set if it gives objects only with more than is here, as a template or a patch does. isBroken is set if it never would.
	needsInput, isBroken bool
	mayHoldPolicy        bool
	// isOptional is set if the user did not ask for it, and it may be no part of what is installed.
	isOptional bool

	ties
}

// newPart returns nil for what has been read already, as when one path is inside another.
func (r *reading) newPart(name, location string) *part {
	if r.seen[location] {
		return nil
	}
	r.seen[location] = true
	return &part{Dump: r.newDump(), name: name}
}

// policyWords are in a text that may make or change a policy, in any language.
var policyWords = regexp.MustCompile(`(?i)network.?polic|podSelector|endpointSelector|policyTypes|/spec/(in|e)gress|(?m:^kind"?: *["']?[{$])`)

func (d *Dump) all() iter.Seq2[reference, *object] {
	return func(yield func(reference, *object) bool) {
		for kind, namespaces := range d.kinds {
			for namespace, byName := range namespaces {
				for name, o := range byName {
					if !yield(reference{kind, namespace, name}, o) {
						return
					}
				}
			}
		}
	}
}

func (d *Dump) holds(wanted func(kind string) bool) bool {
	for ref := range d.all() {
		if wanted(ref.Kind) {
			return true
		}
	}
	return false
}

func (d *Dump) hasObjects() bool { return d.holds(func(string) bool { return true }) }

// absorb takes in all of another dump, whose objects go through keep.
func (d *Dump) absorb(other *Dump, keep func(reference, *object)) {
	for kind, namespaces := range other.kinds {
		for namespace := range namespaces {
			d.collect(kind, namespace)
		}
	}
	for ref, o := range other.all() {
		keep(ref, o)
	}
	d.add(other.doubts)
	maps.Copy(d.withheld, other.withheld)
	maps.Copy(d.gaps, other.gaps)
	maps.Copy(d.notes, other.notes)
	for name, lines := range other.unreadable {
		d.unreadable[name] = append(d.unreadable[name], lines...)
	}
	d.mustGather, d.operator = d.mustGather || other.mustGather, d.operator || other.operator
	d.gathered, d.latestEvent = latestOf(d.gathered, other.gathered), latestOf(d.latestEvent, other.latestEvent)
	d.defaultedPolicies, d.defaulted = append(d.defaultedPolicies, other.defaultedPolicies...), append(d.defaulted, other.defaulted...)
}

// joined makes one part of several, of which there is at least one.
func joined(name string, parts []*part) *part {
	one := &part{Dump: parts[0].newDump(), name: name}
	for _, p := range parts {
		one.absorb(p.Dump, one.keep)
	}
	one.assumesNamespace = len(one.defaulted)+len(one.defaultedPolicies) > 0 && one.input.Namespace == ""
	return one
}

// isCapture reports whether at least half of the objects are from a cluster. A repository may have a few such.
func isCapture(parts ...*part) bool {
	captured, written := 0, 0
	for _, p := range parts {
		for _, o := range p.all() {
			if o.stored || p.mustGather {
				captured++
			} else {
				written++
			}
		}
	}
	return captured > 0 && captured >= written
}

// joinCaptures keeps a dump whole. Among manifests, it joins the files that are from a cluster.
func joinCaptures(path string, parts []*part) []*part {
	if isCapture(parts...) {
		return []*part{joined(path, parts)}
	}
	var captures, others []*part
	for _, p := range parts {
		if !p.isPackage && isCapture(p) {
			captures = append(captures, p)
		} else {
			others = append(others, p)
		}
	}
	if len(captures) == 0 {
		return others
	}
	return append(others, joined(captures[0].name, captures))
}

// joinOneClusters joins the dumps of several paths, unless an object was made at another time in one, which is then another cluster's.
func joinOneClusters(parts []*part) []*part {
	isDump := func(p *part) bool { return p.folder == "" && !p.isPackage }
	var dumps []*part
	created := map[reference]time.Time{}
	for _, p := range parts {
		if isDump(p) {
			dumps = append(dumps, p)
		}
	}
	if len(dumps) < 2 {
		return parts
	}
	for _, p := range dumps {
		for ref, o := range p.all() {
			if earlier, seen := created[ref]; seen && !earlier.Equal(o.created) {
				return parts
			}
			created[ref] = o.created
		}
	}
	return append(slices.DeleteFunc(parts, isDump), joined(dumps[0].name, dumps))
}

// sortOut joins the plain files of each folder, and returns the parts that have objects. It takes in the others.
func (d *Dump) sortOut() (parts []*part) {
	d.settleWhatNeedsInput()
	byFolder := map[string][]*part{}
	for _, p := range d.parts {
		switch {
		case !p.hasObjects():
			// A package that gave nothing hides nothing of another.
			p.anonymous = p.anonymous && !p.isPackage
			d.absorb(p.Dump, d.keep)
		case p.folder == "":
			parts = append(parts, p)
		default:
			byFolder[p.folder] = append(byFolder[p.folder], p)
		}
	}
	for folder, files := range byFolder {
		variants := variantsAmong(files)
		for file := range variants {
			parts = append(parts, joined(file.name, []*part{file}))
		}
		if rest := slices.DeleteFunc(files, func(file *part) bool { return variants[file] }); len(rest) > 0 {
			parts = append(parts, joined(path.Clean(folder)+"/", rest))
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(a.name, b.name) })
	return parts
}

// variantsAmong returns the files that have an object of which another has another version, as the files of two releases do.
func variantsAmong(files []*part) map[*part]bool {
	first, varies := map[reference]*object{}, map[reference]bool{}
	for _, file := range files {
		for ref, o := range file.all() {
			first[ref] = cmp.Or(first[ref], o)
			varies[ref] = varies[ref] || differ(ref, o, first[ref])
		}
	}
	variants := map[*part]bool{}
	for _, file := range files {
		for ref := range file.all() {
			if varies[ref] {
				variants[file] = true
			}
		}
	}
	return variants
}

// settleWhatNeedsInput deals with the templates, patches and packages that a repository does not have all the input for.
// Such a part is a gap if it may hold a policy, or the pods of one. Otherwise it is left out.
func (d *Dump) settleWhatNeedsInput() {
	hasPolicy, hasWorkload, othersAreRead := map[string]bool{}, map[string]bool{}, false
	for _, p := range d.parts {
		home := cmp.Or(p.folder, p.name)
		hasPolicy[home] = hasPolicy[home] || p.holds(isPolicy)
		hasWorkload[home] = hasWorkload[home] || !p.needsInput && p.holds(isWorkload)
		othersAreRead = othersAreRead || !p.needsInput && p.hasObjects()
	}
	policyLacksPods := false
	for home, has := range hasPolicy {
		policyLacksPods = policyLacksPods || has && !hasWorkload[home]
	}
	var unfinished []string
	for _, p := range d.parts {
		if !p.needsInput || p.isBroken || !p.isOptional || !othersAreRead {
			continue
		}
		causes := p.Unreadable()
		switch {
		case p.mayHoldPolicy || policyLacksPods || hasPolicy[cmp.Or(p.folder, p.name)] || p.isPackage && len(causes) == 0:
			clear(p.unreadable)
			for _, cause := range causes {
				p.gap(cause, "It may hold a policy, or the pods of one. Give it what it needs, or leave it out with --exclude.")
			}
		case p.isPackage:
			p.Dump = d.newDump()
			d.note(wholeInput, "left out, since it has no policy and cannot be rendered: %s", causes[0])
		default:
			p.Dump, unfinished = d.newDump(), append(unfinished, p.name)
		}
	}
	if len(unfinished) > 0 {
		d.note(wholeInput, "left out %s with no policy, each a template or a patch: %s", prose.Counted(len(unfinished), "file"), prose.Few(unfinished, 4))
	}
}
