package torch

// #include "shim.h"
import "C"

import (
	"runtime"
	"unsafe"
)

// Generator is PyTorch's random stream for the CPU.
type Generator struct{ handle unsafe.Pointer }

// NewGenerator returns the stream that follows torch.manual_seed(seed).
func NewGenerator(seed uint64) *Generator {
	g := &Generator{C.gp_new_generator(C.uint64_t(seed))}
	runtime.AddCleanup(g, func(h unsafe.Pointer) { C.gp_free_generator(h) }, g.handle)
	return g
}

// Uniform draws a float32 tensor on the CPU, uniform from low to high.
func (g *Generator) Uniform(low, high float64, shape ...int) Tensor {
	t := Zeros(Options{}, shape...)
	check(C.gp_uniform(t.handle, C.double(low), C.double(high), g.handle))
	runtime.KeepAlive(g)
	return t
}
