package torch

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"unsafe"
)

// loadedFrom returns the path of a shared library in this process, or "".
func loadedFrom(library string) string {
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	return C.GoString(C.gp_loaded_from(name))
}

// LibraryDir returns the folder that libtorch was loaded from, with links followed.
func LibraryDir() (string, error) {
	return filepath.EvalSymlinks(filepath.Dir(loadedFrom("libtorch_cpu.so")))
}

// ErrNoGPU is the kind of every error from [CheckCUDA].
var ErrNoGPU = errors.New("no GPU can be used")

// CheckCUDA returns the reason that tensors cannot be on [CUDA], or nil.
func CheckCUDA() error { return checkCUDA() }

var checkCUDA = sync.OnceValue(func() error {
	if loadedFrom("libtorch_cuda.so") == "" {
		return fmt.Errorf("%w: this libtorch has no CUDA (make setup CUDA=1 installs one that has)", ErrNoGPU)
	}
	var count C.int
	if err := Scope(func() { check(C.gp_count_gpus(&count)) }); err != nil || count == 0 {
		return fmt.Errorf("%w: %w", ErrNoGPU, cmp.Or(err, errors.New("CUDA finds no NVIDIA GPU with a driver that is new enough")))
	}
	return tryDevice(CUDA)
})

// tryDevice runs one operation. A GPU that is older or newer than libtorch's kernels is counted like any
// other, and fails only here.
func tryDevice(d Device) error {
	if err := Scope(func() { Zeros(Options{Device: d}, 1).Shift(1).Item() }); err != nil {
		return fmt.Errorf("%w: this libtorch cannot run on it: %w", ErrNoGPU, err)
	}
	return nil
}
