package torch

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"errors"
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

// CheckCUDA returns the reason that tensors cannot be on [CUDA], or nil.
func CheckCUDA() error { return checkCUDA() }

var checkCUDA = sync.OnceValue(func() error {
	if loadedFrom("libtorch_cuda.so") == "" {
		return errors.New("no GPU can be used: this libtorch has no CUDA (make setup CUDA=1 installs one that has)")
	}
	return Try(func() error {
		var count C.int
		if check(C.gp_count_gpus(&count)); count == 0 {
			return errors.New("no GPU can be used: CUDA finds no NVIDIA GPU with a driver that is new enough")
		}
		return nil
	})
})
