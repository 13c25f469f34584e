// Package cc compiles generated C with the system's compiler, and loads it into the process.
package cc

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// dlerror belongs to the thread, so it is read in the same call.
static void *open_run(const char *path, char **error) {
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL), *run = library ? dlsym(library, "run") : NULL;
	if (!run) *error = strdup(dlerror());
	return run;
}

static void call(void *run, void *job, long id) { ((void (*)(void *, long))run)(job, id); }
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unsafe"

	"github.com/gopinn/gopinn/internal/fused/cache"
)

// ErrNoCompiler means that there is no C compiler to run.
var ErrNoCompiler = errors.New("no C compiler was found")

// None of these lets the compiler reorder arithmetic or assume that numbers are finite.
var commonFlags = []string{
	"-std=gnu11", "-O2", "-shared", "-fPIC", "-pipe", "-w", "-fopenmp-simd",
	"-ffp-contract=fast", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing",
}

// Run is the function void run(void *job, long id) of a compiled source.
type Run func(job unsafe.Pointer, id int)

// Load compiles source, or finds it in the cache. The identity says what else the flags depend on.
func Load(source string, flags []string, identity string) (Run, error) {
	compiler, version, err := find()
	if err != nil {
		return nil, err
	}
	command := slices.Concat(compiler, commonFlags, flags)
	build := func(path string) error {
		cmd := exec.Command(command[0], slices.Concat(command[1:], []string{"-o", path, "-x", "c", "-", "-lm"})...)
		cmd.Stdin = strings.NewReader(source)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("compiling a kernel with %s: %w: %s", command[0], err, strings.TrimSpace(string(output)))
		}
		return nil
	}
	return cache.Get(fmt.Sprintf("%q %q %q\n%s", command, version, identity, source), ".so", build, open)
}

// find returns the compiler's command, and something that changes when the compiler does.
func find() (command []string, version string, err error) {
	command = strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	path, err := exec.LookPath(command[0])
	if err != nil {
		return nil, "", fmt.Errorf("%w (%s)", ErrNoCompiler, command[0])
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, "", err
	}
	return command, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()), nil
}

// open loads a library. It stays loaded: opening it again finds the same copy, and it is small.
func open(path string) (Run, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var message *C.char
	run := C.open_run(name, &message)
	if run == nil {
		defer C.free(unsafe.Pointer(message))
		return nil, errors.New(C.GoString(message))
	}
	return func(job unsafe.Pointer, id int) { C.call(run, job, C.long(id)) }, nil
}
