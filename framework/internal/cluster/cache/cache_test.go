package cache_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
)

func TestAnEntryIsBuiltOnceAndOnlyAWholeOneCounts(t *testing.T) {
	g, store, builds := NewWithT(t), cache.Dir(t.TempDir()), 0
	build := func(dir string) error {
		builds++
		return os.WriteFile(filepath.Join(dir, "whole"), nil, 0o644)
	}
	g.Expect(store.Entry(t.Context(), "kind", "key", func(string) error { return errors.New("broke") })).Error().To(MatchError("broke"))
	// This is what a killed build leaves.
	g.Expect(os.MkdirAll(store.EntryPath("kind", "key")+".partial/half", 0o755)).To(Succeed())
	for range 2 {
		dir, err := store.Entry(t.Context(), "kind", "key", build)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(filepath.Glob(dir + "/*")).To(ConsistOf(HaveSuffix("/whole")))
	}
	g.Expect(builds).To(Equal(1))
}

func TestATreeKeyFollowsSourcesAndIgnoresTests(t *testing.T) {
	key := func(source, test string) string {
		key, err := cache.TreeKey(fstest.MapFS{"a/x.go": {Data: []byte(source)}, "a/x_test.go": {Data: []byte(test)}}, "a")
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return key
	}
	NewWithT(t).Expect(key("1", "1")).To(And(Equal(key("1", "2")), Not(Equal(key("2", "1")))))
}
