package cache_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gopinn/gopinn/internal/fused/cache"
)

type store struct {
	t      *testing.T
	folder string
	builds atomic.Int32
}

func newStore(t *testing.T) *store {
	base := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", base)
	return &store{t: t, folder: filepath.Join(base, "gopinn", "kernels")}
}

func (s *store) get(key string) {
	build := func(path string) error {
		s.builds.Add(1)
		return os.WriteFile(path, []byte("made from "+key), 0o600)
	}
	if got, err := cache.Get(key, ".so", build, os.ReadFile); err != nil || string(got) != "made from "+key {
		s.t.Errorf("got %q, %v", got, err)
	}
}

func (s *store) expect(builds, files int) []string {
	s.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.folder, "*"))
	if int(s.builds.Load()) != builds || len(paths) != files {
		s.t.Fatalf("%d builds and files %v, want %d and %d", s.builds.Load(), paths, builds, files)
	}
	return paths
}

func TestEachKeyIsBuiltOnce(t *testing.T) {
	s := newStore(t)
	for _, key := range []string{"a", "b", "a", "b"} {
		s.get(key)
	}
	s.expect(2, 2)
}

func TestAFullCacheDropsItsOlderHalf(t *testing.T) {
	s := newStore(t)
	s.get("recent")
	for i := range cache.Most - 1 {
		path := filepath.Join(s.folder, strconv.Itoa(i))
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))); err != nil {
			t.Fatal(err)
		}
	}
	for _, key := range []string{"new", "recent", "new"} {
		s.get(key)
	}
	s.expect(2, cache.Most/2+1)
}

func TestDamagedFileIsBuiltAgain(t *testing.T) {
	s := newStore(t)
	s.get("a")
	if err := os.Truncate(s.expect(1, 1)[0], 3); err != nil {
		t.Fatal(err)
	}
	s.get("a")
	s.get("a")
	s.expect(2, 1)
}

func TestFolderThatOthersCanWriteIsNotUsed(t *testing.T) {
	s := newStore(t)
	s.get("a")
	if err := os.Chmod(s.folder, 0o777); err != nil {
		t.Fatal(err)
	}
	s.get("a")
	s.get("b")
	s.expect(3, 1)
}

func TestWithNoHome(t *testing.T) {
	s := newStore(t)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	s.get("a")
	s.expect(1, 0)
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	s, failure := newStore(t), errors.New("no")
	if _, err := cache.Get("a", ".so", func(string) error { return failure }, os.ReadFile); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	s.expect(0, 0)
}

func TestManyAtOnce(t *testing.T) {
	s := newStore(t)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() { s.get("a") })
	}
	group.Wait()
	s.expect(int(s.builds.Load()), 1)
}

func TestMemoryServesWhereThereIsNoFolder(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	var memory cache.Memory[[]byte]
	var builds atomic.Int32
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			got, err := memory.Get("key", ".so", func(path string) error {
				builds.Add(1)
				return os.WriteFile(path, []byte("made"), 0o600)
			}, os.ReadFile)
			if err != nil || string(got) != "made" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	if all.Wait(); builds.Load() != 1 {
		t.Errorf("%d builds", builds.Load())
	}
}

func TestAFolderThatLetsNothingRunIsPassedOver(t *testing.T) {
	s := newStore(t)
	got, err := cache.Get("key", ".so", func(path string) error { return os.WriteFile(path, []byte("made"), 0o600) }, func(path string) ([]byte, error) {
		if filepath.Dir(path) == s.folder {
			return nil, errors.New("failed to map segment from shared object")
		}
		return os.ReadFile(path)
	})
	if err != nil || string(got) != "made" {
		t.Errorf("got %q, %v", got, err)
	}
}
