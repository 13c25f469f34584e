package torch

// #include "shim.h"
import "C"

import (
	"runtime"
	"unsafe"
)

// RequireGrad returns a new leaf with the same elements, which [Grad] can differentiate by.
func (t Tensor) RequireGrad() Tensor { return call{a: t}.do(C.GP_REQUIRE_GRAD) }

// Detach returns the same elements, cut off from the operations that made them.
func (t Tensor) Detach() Tensor { return call{a: t}.do(C.GP_DETACH) }

// Grad is torch.autograd.grad: the gradient of a scalar output by each input. That of an input
// which output does not use is zero. With createGraph the gradients can be differentiated in turn;
// without it the graph behind output is used up.
func Grad(output Tensor, inputs []Tensor, createGraph bool) []Tensor {
	results := make([]C.gp_result, len(inputs))
	check(C.gp_grad(output.handle, handles(inputs), C.int(len(inputs)), flag(createGraph), unsafe.SliceData(results)))
	runtime.KeepAlive(output)
	runtime.KeepAlive(inputs)
	grads := make([]Tensor, len(inputs))
	for i, r := range results {
		grads[i] = wrap(r)
	}
	return grads
}
