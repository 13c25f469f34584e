package cpu

import (
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// Target is the processor that a kernel is generated and compiled for.
type Target struct {
	VectorBytes int
	Registers   int // vector registers
	Cache       int // bytes of a core's second-level cache
	SharedCache int // bytes of the third level
	Flags       []string
	// Identity is what the flags leave to the compiler to find out. It is part of the cache's key.
	Identity string
}

// Host returns the processor that this program runs on.
func Host() Target {
	c := cpuid.CPU
	t := Target{
		VectorBytes: 16, Registers: 16, Cache: max(c.Cache.L2, 256<<10), SharedCache: max(c.Cache.L3, 0), Flags: []string{"-march=native"},
		Identity: fmt.Sprint(runtime.GOARCH, c.VendorID, c.Family, c.Model, c.FeatureSet()),
	}
	switch {
	case runtime.GOARCH == "arm64":
		t.Registers, t.Flags = 32, nil // NEON is always there, and the kernels use nothing more
	case c.Supports(cpuid.AVX512F):
		t.VectorBytes, t.Registers = 64, 32
	case c.Supports(cpuid.AVX2):
		t.VectorBytes = 32
	}
	return t
}
