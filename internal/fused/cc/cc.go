// Package cc compiles generated C with the system's compiler, and loads it into the process.
package cc

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gopinn/gopinn/internal/fused/cache"
	"github.com/gopinn/gopinn/internal/kernel"
)

// Flags are for every kernel. None lets the compiler reorder arithmetic or assume that numbers are finite.
var Flags = []string{
	"-std=gnu11", "-O2", "-pipe", "-w", "-fopenmp-simd",
	"-ffp-contract=fast", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing",
}

// Run is the function void run(void *job, long id) of a compiled source.
type Run func(job unsafe.Pointer, id int)

// Load compiles source, or finds it in the cache. The identity says what else the flags depend on. Any
// failure but the end of ctx is a [kernel.ErrNoCompiler].
func Load(ctx context.Context, source string, flags []string, identity string) (Run, error) {
	compiler, version, err := find()
	if err != nil {
		return nil, err
	}
	command := slices.Concat(compiler, Flags, flags, []string{"-shared", "-fPIC"})
	build := func(path string) error {
		cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{"-o", path, "-x", "c", "-", "-lm"})...)
		cmd.Stdin, cmd.Env = strings.NewReader(source), append(os.Environ(), "TMPDIR="+filepath.Dir(path))
		// A group of its own keeps Ctrl-C from it, and lets all its stages be stopped together.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s failed: %w: %.300s", command[0], err, strings.TrimSpace(string(output)))
		}
		return nil
	}
	run, err := loaded.Get(fmt.Sprintf("%q %q %q\n%s", command, version, identity, source), ".so", build, open)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w that works: %w", kernel.ErrNoCompiler, err))
	}
	return run, nil
}

var loaded cache.Memory[Run]

// find returns the compiler's command, and something that changes when the compiler does.
func find() (command []string, version string, err error) {
	command = strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	path, err := exec.LookPath(command[0])
	if err != nil {
		return nil, "", fmt.Errorf("%w: %s was not found", kernel.ErrNoCompiler, command[0])
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, "", err
	}
	return command, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()), nil
}

// open loads a library. It stays loaded: opening it again finds the same copy, and it is small.
func open(path string) (Run, error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	address, err := purego.Dlsym(library, "run")
	return func(job unsafe.Pointer, id int) { purego.SyscallN(address, uintptr(job), uintptr(id)) }, err
}
