package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// output is a file that the user asked for, or standard output.
type output struct {
	file  string
	force bool
}

// check refuses, before anything slow starts, what write would.
func (o output) check() error {
	if o.file == "" {
		return nil
	}
	if info, err := os.Lstat(o.file); err == nil && (info.IsDir() || !o.force) {
		return fmt.Errorf("--output: %s exists; --force replaces a file", o.file)
	}
	if info, err := os.Stat(filepath.Dir(o.file)); err != nil || !info.IsDir() {
		return fmt.Errorf("--output: there is no folder %s", filepath.Dir(o.file))
	}
	return nil
}

// write falls back on standard output, so that a long run is not lost to a file that has appeared meanwhile.
func (o output) write(text string) error {
	var err error
	if o.file != "" {
		if err = o.create(text); err == nil {
			fmt.Fprintln(os.Stderr, "wrote", o.file)
			return nil
		}
	}
	_, unprinted := fmt.Print(text)
	return errors.Join(err, unprinted)
}

func (o output) create(text string) error {
	mode := os.O_EXCL
	if o.force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(o.file, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
