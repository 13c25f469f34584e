package cc_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/gopinn/gopinn/internal/fused/cc"
	"github.com/gopinn/gopinn/internal/kernel"
)

func TestLoad(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	run, err := cc.Load(t.Context(), "void run(long *job, long id) { *job *= id; }", nil, "")
	if err != nil {
		t.Fatal(err)
	}
	job := int64(6)
	if run(unsafe.Pointer(&job), 7); job != 42 {
		t.Errorf("got %d", job)
	}
	if _, err := cc.Load(t.Context(), "this is no C", nil, ""); !errors.Is(err, kernel.ErrNoCompiler) {
		t.Errorf("got %v", err)
	}
}
