package dump

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEveryContainerGivesTheSameDump(t *testing.T) {
	paths := map[string]string{"folder": gathered.folder(t)}
	for _, extension := range []string{".tar", ".tar.gz", ".tgz", ".zip"} {
		paths[extension] = gathered.archive(t, extension)
	}
	for name, path := range paths {
		t.Run(name, func(t *testing.T) {
			d := readPath(t, path)
			if got := podNames(t, d); got != "shop/a shop/b" || len(d.Unreadable()) > 0 || !d.mustGather {
				t.Errorf("pods %q, unreadable %q, must-gather %t", got, d.Unreadable(), d.mustGather)
			}
			if got := d.Namespaces(); !slices.Equal(got, []string{"bare", "shop"}) {
				t.Errorf("namespaces %q", got)
			}
			if got := d.CapturedAt().Format(time.RFC3339); got != "2026-03-01T09:05:00Z" {
				t.Errorf("captured at %s", got)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	huge := oneFile(t, "huge.yaml", "")
	must(t, os.Truncate(huge, MaxFileBytes+1))
	cutOff := gathered.archive(t, ".tgz")
	must(t, os.Truncate(cutOff, 300))
	// Only a header: the refusal must not wait for the content.
	declaring := func(name string, size int64) string {
		var buffer bytes.Buffer
		must(t, tar.NewWriter(&buffer).WriteHeader(&tar.Header{Name: name, Size: size}))
		return oneFile(t, "dump.tar", buffer.String())
	}
	for _, tc := range []struct{ name, path, want string }{
		{"no such path", filepath.Join(t.TempDir(), "absent"), "absent: no such file"},
		{"a huge file", huge, "limit of 256 MiB"},
		{"in a folder", filepath.Dir(huge), `"huge.yaml" is over the limit`},
		{"in an archive", declaring("a.yaml", MaxFileBytes+1), `"a.yaml" is over the limit`},
		{"huge logs", declaring("a.log", MaxBytes+1), "limit of 32 GiB"},
		{"a cut-off archive", cutOff, "cut off"},
		{"not gzip", oneFile(t, "a.tgz", "<html>Sign in</html>"), "not gzip"},
		{"not zip", oneFile(t, "a.zip", "<html>Sign in</html>"), "not a valid zip"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if _, err := Read(tc.path, nil); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestLimitsAddUp(t *testing.T) {
	for want, spent := range map[string]budget{
		"1000000 files": {files: MaxFiles},
		"32 GiB":        {bytes: MaxBytes},
		"4 GiB of YAML": {manifestBytes: MaxManifestBytes},
	} {
		if err := spent.spend("a.yaml", 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCapturedAtIgnoresTheFuture(t *testing.T) {
	d := readText(t, `{apiVersion: example.com/v1, kind: Certificate, metadata: {name: c, creationTimestamp: "2026-01-01T00:00:00Z"},
  status: {notAfter: "2027-01-01T00:00:00Z", conditions: [{lastTransitionTime: "2026-01-02T00:00:00Z"}]}}`)
	if got := d.CapturedAt().Format(time.DateOnly); got != "2026-01-02" {
		t.Errorf("got %s", got)
	}
	if got := readText(t, pod("shop", "a")).CapturedAt(); !got.IsZero() {
		t.Errorf("a manifest was captured at %s", got)
	}
}
