package dump

import (
	"errors"
	"io/fs"
)

// readTree measures the whole tree before it reads any of it.
func (d *Dump) readTree(tree fs.FS, location string) error {
	var spent budget
	var names []string
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			d.report(name, withoutPath(err))
			return nil
		}
		if entry.IsDir() {
			return spent.spend("", 0)
		}
		// Unlike entry.Info, Stat follows a link to a file.
		info, err := fs.Stat(tree, name)
		if err != nil && wanted(name) {
			d.report(name, withoutPath(err))
		}
		if err != nil || !info.Mode().IsRegular() {
			return spent.spend("", 0)
		}
		if wanted(name) {
			names = append(names, name)
		}
		return spent.spend(name, info.Size())
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		if data, err := fs.ReadFile(tree, name); err != nil {
			d.report(name, withoutPath(err))
		} else {
			d.addFile(file{name: name, location: location + "/" + name}, data)
		}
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
