package dump

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// readTree measures the whole tree before it reads any of it. folder is where it is on disk, if it is.
func (d *Dump) readTree(top *file, tree fs.FS, folder string) error {
	var names []string
	// oddities say what is wrong with the entries that are no files. They are called for those that are not left out.
	oddities := map[string]func(){}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		unreadable := func(cause error) { oddities[name] = func() { d.report(top.entry(name).name, withoutPath(cause)) } }
		switch {
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err == nil && entry.IsDir():
			return d.spent.spend("", 0)
		case d.isExcluded(top, name):
			return nil
		case err != nil:
			unreadable(err)
			return nil
		}
		// Unlike entry.Info, Stat follows a link to a file.
		info, err := fs.Stat(tree, name)
		switch {
		case err != nil && wanted(name):
			unreadable(err)
		case err != nil:
		case info.IsDir() && !leadsInside(folder, name):
			oddities[name] = func() {
				// Helm and kustomize follow the links that they need.
				if !within(name, sets.New(foldersOf(names, isMarker)...)) {
					d.gap(top.entry(name).name+" is a link to a folder outside the input, which was not followed", "Copy that folder in.")
				}
			}
		case info.Mode()&fs.ModeSymlink != 0:
			oddities[name] = func() { d.skipLink(top.entry(name)) }
		case !info.IsDir() && !info.Mode().IsRegular() && wanted(name):
			unreadable(errors.New("it is not a regular file"))
		case info.Mode().IsRegular():
			names = append(names, name)
			return d.spent.spend(name, info.Size())
		}
		return d.spent.spend("", 0)
	})
	if err != nil {
		return err
	}
	return d.readFiles(top, tree, folder, names, oddities)
}

// leadsInside is true of a link to something that is read under its own name.
func leadsInside(folder, name string) bool {
	absolute, _ := filepath.Abs(folder)
	root, _ := filepath.EvalSymlinks(absolute)
	target, _ := filepath.EvalSymlinks(filepath.Join(absolute, name))
	inner, err := filepath.Rel(root, target)
	return err == nil && filepath.IsLocal(inner)
}

// skipLink is for a link in an archive that may stand for a manifest or a folder.
func (d *Dump) skipLink(f *file) {
	if wanted(f.name) || path.Ext(f.name) == "" {
		d.gap(f.name+" is a link in an archive, which was not followed", "Pack what it leads to, as tar --dereference does.")
	}
}

// readFiles renders what an installer would, and reads the other files as they are. It leaves out what is not installed,
// unless the tree is a dump, in which a folder may be named after any namespace.
func (d *Dump) readFiles(top *file, tree fs.FS, folder string, names []string, oddities map[string]func()) error {
	p := &packages{Dump: d, top: top, tree: tree, folder: folder, names: names, layout: layoutOf(names), sources: map[string]*Dump{}}
	defer p.removeUnpacked()
	var kept, others []string
	for _, name := range names {
		switch {
		case p.layout.isOwnReport(name):
		case p.layout.notInstalled(top, name) == "", p.layout.isNamespaceFolder(top, tree, name):
			kept = append(kept, name)
		default:
			others = append(others, name)
		}
	}
	first := len(d.parts)
	if err := p.read(kept); err != nil {
		return err
	}
	isDump := isCapture(d.parts[first:]...)
	if !isDump && !p.layout.projects["."] && !slices.ContainsFunc(d.parts[first:], (*part).hasObjects) {
		isDump = p.isCapture(others)
	}
	for name, say := range oddities {
		if isDump || p.layout.notInstalled(top, name+"/") == "" {
			say()
		}
	}
	if isDump {
		return p.read(others)
	}
	for _, name := range others {
		d.leaveOut(top.entry(name), tree, name, top.entry(p.layout.notInstalled(top, name)).name)
	}
	return nil
}

// isCapture tries some files, and keeps nothing of them.
func (p *packages) isCapture(names []string) bool {
	trial := newReading(Input{}).newDump()
	for _, name := range names {
		if isManifest(name) && trial.readEntry(p.top.entry(name), func() (io.ReadCloser, error) { return p.tree.Open(name) }) != nil {
			break
		}
	}
	return isCapture(trial.parts...)
}

func (p *packages) read(names []string) error {
	rest, err := p.renderAll(names)
	for i := 0; i < len(rest) && err == nil; i++ {
		f := p.top.entry(rest[i])
		f.isInProject = p.layout.isInProject(rest[i])
		if sourceName.MatchString(f.name) {
			p.skipSource(f, policyWords.Match(startOf(p.tree, rest[i])))
		}
		err = p.readEntry(f, func() (io.ReadCloser, error) { return p.tree.Open(rest[i]) })
	}
	return err
}

// skipSource is for a file that some other tool makes manifests from.
func (d *Dump) skipSource(f *file, mentionsPolicy bool) {
	if p := d.newPart(f.name, f.location); p != nil {
		p.folder, p.needsInput, p.isOptional, p.mayHoldPolicy = path.Dir(f.name), true, f.isInProject, mentionsPolicy
		p.gap(fmt.Sprintf("files named *%s in %s/ were not read, and may hold policies", path.Ext(f.name), p.folder), "Render or rename them.")
		d.parts = append(d.parts, p)
	}
}

// readEntry reports a file that cannot be read. Only a limit is an error.
func (d *Dump) readEntry(f *file, open func() (io.ReadCloser, error)) error {
	if !wanted(f.name) {
		return nil
	}
	content, err := open()
	if err == nil {
		err = errors.Join(d.readStream(f, content), content.Close())
	}
	switch _, isLimit := errors.AsType[limitError](err); {
	case isLimit:
		return fmt.Errorf("%s: %w", f.name, err)
	case err != nil && archiveName.MatchString(f.name):
		d.gap(fmt.Sprintf("%s was not read in full: %v", f.name, err), "Get it again, or remove it if it holds no manifests.")
	case err != nil:
		d.report(f.name, withoutPath(err))
	}
	return nil
}

// withoutPath keeps a message from naming its file twice.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
