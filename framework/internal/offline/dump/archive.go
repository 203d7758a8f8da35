package dump

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
)

func (d *Dump) readZip(r io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return err
	}
	return d.readTree(archive, "")
}

func (d *Dump) readCompressedTar(r io.Reader) error {
	uncompressed, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("not gzip data: %w", err)
	}
	if err := d.readTar(uncompressed); err != nil {
		return err
	}
	// The checksum is verified only past the padding that ends a tar archive.
	const maxPadding = 16 << 20
	if _, err := io.Copy(io.Discard, io.LimitReader(uncompressed, maxPadding)); err != nil {
		return damaged(err)
	}
	return nil
}

func (d *Dump) readTar(r io.Reader) error {
	var spent budget
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		name := path.Clean(header.Name)
		if err := spent.spend(name, header.Size); err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg || !wanted(name) {
			continue
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return damaged(err)
		}
		d.addFile(file{name: name, location: "/" + name}, data)
	}
}

func damaged(err error) error {
	return fmt.Errorf("the archive is cut off or damaged: %w", err)
}
