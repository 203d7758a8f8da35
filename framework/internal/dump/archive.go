package dump

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// decompressors are by the bytes that their formats start with.
var decompressors = map[string]func(io.Reader) (io.Reader, error){
	"\x1f\x8b":         func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"\xfd7zXZ\x00":     func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) },
	"BZh":              func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }, //nolint:unparam // The table sets its form.
	"\x28\xb5\x2f\xfd": newZstdReader,
	// pzstd starts with a frame that is to be skipped.
	"\x50\x2a\x4d\x18": newZstdReader,
}

// With no concurrency the decoder starts no goroutine, and needs no closing.
func newZstdReader(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
}

// readStream goes by content, since a download is often misnamed and a pipe has no name.
func (d *Dump) readStream(f *file, raw io.Reader) error {
	if f.nesting > MaxNesting {
		return errNestedTooDeep
	}
	stream := bufio.NewReader(raw)
	start, err := stream.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return damaged(err)
	}
	startsWith := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	inner := *f
	inner.nesting++
	for magic, decompress := range decompressors {
		if startsWith(magic) {
			return d.readCompressed(&inner, stream, decompress)
		}
	}
	const tarMagicAt = 257
	switch {
	case len(start) > tarMagicAt && bytes.HasPrefix(start[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(start, 0) >= 0:
		return d.readTar(&inner, stream)
	case startsWith("PK\x03\x04"), startsWith("PK\x05\x06"):
		return d.readZip(&inner, raw, stream)
	case startsWith("7z\xbc\xaf"), startsWith("Rar!\x1a"), startsWith("\x04\x22\x4d\x18"):
		return errors.New("7z, RAR and LZ4 are not read: unpack it, and pass the folder")
	case archiveName.MatchString(f.name):
		return fmt.Errorf("it is named as an archive, but holds %s", http.DetectContentType(start))
	default:
		return d.readText(f, metered{stream, &d.streamed, true})
	}
}

func (d *Dump) readCompressed(f *file, raw io.Reader, decompress func(io.Reader) (io.Reader, error)) error {
	stream, err := decompress(raw)
	if err == nil {
		err = d.readStream(f, stream)
	}
	if err == nil {
		// The checksum is verified only past the padding that ends a tar archive.
		const maxPadding = 16 << 20
		_, err = io.Copy(io.Discard, io.LimitReader(stream, maxPadding))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, zstd.ErrCRCMismatch) {
		return damaged(err)
	}
	return err
}

// readZip needs the index at the end, so it copies what cannot seek to a temporary file.
func (d *Dump) readZip(f *file, raw, stream io.Reader) error {
	var size int64
	var err error
	whole, isFile := raw.(*os.File)
	if isFile {
		size, err = whole.Seek(0, io.SeekEnd)
	}
	if !isFile || err != nil {
		if whole, err = os.CreateTemp("", "wireproof-*.zip"); err != nil {
			return err
		}
		defer func() { _, _ = whole.Close(), os.Remove(whole.Name()) }()
		if size, err = io.Copy(whole, metered{stream, &d.streamed, false}); err != nil {
			return damaged(err)
		}
	}
	archive, err := zip.NewReader(whole, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	return d.readTree(f, archive, "")
}

// readTar holds the first files back. If they are all that there is, they may be a chart, which is read as a whole.
func (d *Dump) readTar(f *file, stream io.Reader) error {
	held, room := fstest.MapFS{}, int64(maxRenderedBytes)
	// The library takes a stream that stops between two files for a whole archive.
	archive := tar.NewReader(io.MultiReader(stream, iotest.ErrReader(io.ErrUnexpectedEOF)))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return damaged(err)
		}
		name := strings.TrimPrefix(path.Clean("/"+header.Name), "/")
		if err := d.spent.spend(name, header.Size); err != nil {
			return err
		}
		room -= header.Size + 512
		switch {
		case header.Typeflag != tar.TypeDir && d.isExcluded(f, name):
		case header.Typeflag == tar.TypeSymlink && !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname)),
			header.Linkname != "" && (path.IsAbs(header.Linkname) || wanted(name) && !wanted(header.Linkname)):
			d.skipLink(f.entry(name))
		case header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse || strings.HasPrefix(path.Base(name), "._"):
		case room >= 0:
			held[name] = &fstest.MapFile{Data: make([]byte, header.Size)}
			_, err = io.ReadFull(archive, held[name].Data)
		default:
			err = d.readStreamedEntry(f, name, archive)
		}
		if err != nil {
			return damaged(err)
		}
	}
	names := slices.Sorted(maps.Keys(held))
	if room >= 0 {
		return d.readFiles(f, held, "", names, nil)
	}
	for _, name := range names {
		if err := d.readStreamedEntry(f, name, bytes.NewReader(held[name].Data)); err != nil {
			return err
		}
	}
	return nil
}

// readStreamedEntry reads a file of an archive that is too large to be held.
func (d *Dump) readStreamedEntry(archive *file, name string, content io.Reader) error {
	if isMarker(name) {
		d.report(archive.entry(name).name, errTooLargeToRender)
		return nil
	}
	if sourceName.MatchString(name) {
		d.skipSource(archive.entry(name), true)
	}
	return d.readEntry(archive.entry(name), func() (io.ReadCloser, error) { return io.NopCloser(content), nil })
}

var errDamaged = errors.New("the archive is cut off or damaged")

func damaged(err error) error {
	if _, isLimit := errors.AsType[limitError](err); isLimit || errors.Is(err, errDamaged) {
		return err
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}
