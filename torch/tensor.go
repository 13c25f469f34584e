package torch

// #include "shim.h"
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"
)

// DType is the type of a tensor's elements.
type DType int

// The element types.
const (
	Float32 DType = C.GP_FLOAT32
	Float64 DType = C.GP_FLOAT64
	Int64   DType = C.GP_INT64
)

func (d DType) String() string { return [...]string{"float32", "float64", "int64"}[d] }

// Size returns the bytes in one element.
func (d DType) Size() int { return [...]int{4, 8, 8}[d] }

// Device is where a tensor's elements are.
type Device int

// The devices. CUDA is the first visible GPU.
const (
	CPU Device = iota
	CUDA
)

func (d Device) String() string { return [...]string{"cpu", "cuda"}[d] }

// Options are a tensor's type and place. The zero value is float32 on the CPU.
type Options struct {
	DType  DType
	Device Device
}

// Tensor is a handle to a libtorch tensor. Copies of a handle are the same tensor, and compare equal.
type Tensor struct {
	handle C.gp_tensor
	owner  *C.gp_tensor // nil within a scope; else the collector frees the tensor when it frees this
}

func wrap(r C.gp_result) Tensor {
	check(r.error)
	if r.scoped != 0 {
		return Tensor{handle: r.tensor}
	}
	return collected(r.tensor)
}

func collected(handle C.gp_tensor) Tensor {
	t := Tensor{handle, &handle}
	runtime.AddCleanup(t.owner, func(h C.gp_tensor) { C.gp_free(h) }, handle)
	return t
}

// call is one operation's arguments.
type call struct {
	a, b, c Tensor
	x       float64
	options Options
	dims    []int
}

func (c call) do(op C.gp_op) Tensor {
	if len(c.dims) > C.GP_MAX_DIMS {
		panic(&Error{fmt.Sprintf("%d dimensions; the most is %d", len(c.dims), C.GP_MAX_DIMS)})
	}
	if c.options.DType < Float32 || c.options.DType > Int64 {
		panic(&Error{fmt.Sprintf("no element type %d", int(c.options.DType))})
	}
	args := C.gp_args{
		a: c.a.handle, b: c.b.handle, c: c.c.handle, x: C.double(c.x),
		dtype: C.int(c.options.DType), cuda: flag(c.options.Device == CUDA), n: C.int(len(c.dims)),
	}
	for i, d := range c.dims {
		args.dims[i] = C.int64_t(d)
	}
	defer runtime.KeepAlive(&c)
	return wrap(C.gp_apply(op, args))
}

func handles(tensors []Tensor) *C.gp_tensor {
	all := make([]C.gp_tensor, len(tensors))
	for i, t := range tensors {
		all[i] = t.handle
	}
	return unsafe.SliceData(all)
}

// Zeros returns a tensor of zeros. With no shape it is a scalar.
func Zeros(o Options, shape ...int) Tensor { return call{options: o, dims: shape}.do(C.GP_ZEROS) }

// Scalar returns a tensor of no dimensions that holds x.
func Scalar(o Options, x float64) Tensor { return FromSlice(o, []float64{x}).Reshape() }

// FromSlice returns a vector that holds a copy of values.
func FromSlice(o Options, values []float64) Tensor {
	t := Zeros(Options{DType: Float64}, len(values))
	copy(unsafe.Slice((*float64)(t.Data()), len(values)), values)
	return t.To(o)
}

// Keep returns a handle to the same tensor that outlives every scope.
func (t Tensor) Keep() Tensor {
	kept := call{a: t}.do(C.GP_ALIAS)
	if kept.owner != nil {
		return kept
	}
	check(C.gp_keep(kept.handle))
	return collected(kept.handle)
}

// Free gives up the handle now. Freeing it again does nothing; any other use is an error.
func (t Tensor) Free() { C.gp_free(t.handle) }

func (t Tensor) describe() (info C.gp_info) {
	check(C.gp_describe(t.handle, &info))
	runtime.KeepAlive(t)
	return info
}

// Shape returns the length of each dimension.
func (t Tensor) Shape() []int {
	info := t.describe()
	shape := make([]int, info.n)
	for i := range shape {
		shape[i] = int(info.dims[i])
	}
	return shape
}

// Numel returns the number of elements.
func (t Tensor) Numel() int {
	n := 1
	for _, d := range t.Shape() {
		n *= d
	}
	return n
}

// Options returns the tensor's type and place.
func (t Tensor) Options() Options {
	info := t.describe()
	return Options{DType(info.dtype), Device(info.cuda)}
}

// Data returns the address, on its device, of a contiguous tensor's elements. The address holds
// while the tensor lives.
func (t Tensor) Data() unsafe.Pointer {
	info := t.describe()
	if info.contiguous == 0 {
		panic(&Error{"Data needs a contiguous tensor: Clone it"})
	}
	return info.data
}

// Values returns a copy of the elements, in row-major order.
func (t Tensor) Values() []float64 {
	values := make([]float64, t.Numel())
	err := Scope(func() {
		host := Zeros(Options{DType: Float64}, t.Shape()...)
		host.Copy(t)
		copy(values, unsafe.Slice((*float64)(host.Data()), len(values)))
	})
	if err != nil {
		panic(err)
	}
	return values
}

// Item returns the element of a tensor that has only one.
func (t Tensor) Item() float64 {
	if n := t.Numel(); n != 1 {
		panic(&Error{fmt.Sprintf("Item needs one element, not %d", n)})
	}
	return t.Values()[0]
}

func (t Tensor) String() string { return fmt.Sprint(t.Values()) }
