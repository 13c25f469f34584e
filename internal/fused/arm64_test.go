package fused_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/fused/cc"
	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/torch"
)

var arm64 = flag.Bool("arm64", false, "run the kernels for arm64 too, with aarch64-linux-gnu-gcc and qemu-aarch64")

// emulated builds each task as a program for arm64, and runs that on a copy of the job's memory.
type emulated struct {
	*cpu.Backend
	folder, runner string
	sizeOf         func(unsafe.Pointer) uint64 // what the job points to comes from malloc
}

func (e emulated) Load(_ context.Context, tasks ...kernel.Task) (runs []func(*kernel.Job) error, err error) {
	for _, task := range tasks {
		program := filepath.Join(e.folder, fmt.Sprint(task))
		build := exec.Command("aarch64-linux-gnu-gcc", slices.Concat(cc.Flags, []string{"-static", "-o", program, "-x", "c", "-", "-lm"})...)
		build.Stdin = strings.NewReader(e.Source(task) + e.runner)
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		runs = append(runs, func(job *kernel.Job) error { return e.run(program, job) })
	}
	return runs, nil
}

func (e emulated) run(program string, job *kernel.Job) error {
	input := bytes.Clone(unsafe.Slice((*byte)(unsafe.Pointer(job)), unsafe.Sizeof(*job)))
	var memories [][]byte
	for _, field := range reflect.ValueOf(*job).Fields() {
		var memory []byte
		if start, is := field.Interface().(unsafe.Pointer); is {
			memory = unsafe.Slice((*byte)(start), e.sizeOf(start))
		}
		input, memories = append(binary.LittleEndian.AppendUint64(input, uint64(len(memory))), memory...), append(memories, memory)
	}
	cmd := exec.Command("qemu-aarch64", program)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	for _, memory := range memories {
		output = output[copy(memory, output):]
	}
	return err
}

func TestArm64MatchesAutograd(t *testing.T) {
	if !*arm64 {
		t.Skip("give -arm64 to run it")
	}
	runner, err := os.ReadFile("testdata/runner.c")
	enginetest.Must(t, err)
	e := emulated{folder: t.TempDir(), runner: string(runner)}
	purego.RegisterLibFunc(&e.sizeOf, purego.RTLD_DEFAULT, "malloc_usable_size")
	rapid.Check(t, func(t *rapid.T) {
		enginetest.Scope(t, func() {
			p := enginetest.RandomPlan(t, torch.CPU, enginetest.Size{Width: 40, Depth: 4, Points: 200, Order: 4})
			engine, err := fused.NewOn(context.Background(), p, func(k *kernel.Kernel) (fused.Backend, error) {
				e.Backend = cpu.New(k, cpu.Target{VectorBytes: 16, Registers: 32, Cache: 1 << 20, SharedCache: 1 << 20}, p.Threads)
				return e, nil
			})
			enginetest.Must(t, err)
			matchesAutograd(t, p, engine)
		})
	})
}
