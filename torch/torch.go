// Package torch is a thin binding to libtorch 2.10 or later, with methods named as in PyTorch.
//
// Tensor methods chain, so they panic with an [*Error] when libtorch throws. [Scope] turns that
// panic into an error, and frees every tensor made inside it. A tensor made outside any scope, or
// by [Tensor.Keep], is freed by the garbage collector or by [Tensor.Free]. The collector cannot see
// how large a tensor is, so put the body of a loop in a scope.
package torch

/*
#cgo CXXFLAGS: -std=c++20 -g0 -I${SRCDIR}/../third_party/libtorch/include
#cgo LDFLAGS: -L${SRCDIR}/../third_party/libtorch/lib
#cgo !packaged LDFLAGS: -Wl,-rpath,${SRCDIR}/../third_party/libtorch/lib
#cgo LDFLAGS: -Wl,--disable-new-dtags -Wl,--allow-shlib-undefined -Wl,--no-as-needed -ltorch -ltorch_cpu -lc10 -ldl
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

func init() { C.gp_init() }

// Version returns the version of libtorch, such as "2.14.1".
func Version() string { return C.GoString(C.gp_version()) }

// Error is a C++ exception from libtorch, or a misuse of a tensor.
type Error struct{ Message string }

func (e *Error) Error() string { return "torch: " + e.Message }

// ErrOutOfMemory is in the chain of an error that a lack of memory caused, on any device.
var ErrOutOfMemory = errors.New("out of memory")

// failure is the panic that ends a scope with some error.
type failure struct{ error }

// check panics if the shim returned an error message.
func check(message *C.char) {
	if message != nil {
		defer C.free(unsafe.Pointer(message))
		text, noMemory := strings.CutPrefix(strings.TrimSpace(C.GoString(message)), string(rune(C.GP_NO_MEMORY)))
		if noMemory {
			Check(fmt.Errorf("%w: %w", ErrOutOfMemory, &Error{text}))
		}
		panic(&Error{text})
	}
}

// Check ends the innermost [Scope] with an error, unless that is nil. It is for code that chains as tensors do.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must is [Check] for a call that also has a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Scope runs body and then frees the tensors that it made, except those from [Tensor.Keep]. If a
// tensor operation fails, body ends there and Scope returns the [*Error]. Scopes nest. A scope
// belongs to its goroutine: tensors that other goroutines make meanwhile are not in it.
func Scope(body func()) (err error) {
	// libtorch's state and the stack of scopes belong to the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.gp_open_scope()
	defer func() {
		C.gp_close_scope()
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	body()
	return nil
}

// Try is [Scope] for a body that may also fail by itself.
func Try(body func() error) (err error) {
	if failure := Scope(func() { err = body() }); failure != nil {
		return failure
	}
	return err
}

// NoGrad runs body without recording operations for [Grad].
func NoGrad(body func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	was := C.gp_set_grad_mode(0)
	defer C.gp_set_grad_mode(was)
	body()
}

// WithThreads runs body with at most n threads for each of this goroutine's operations.
func WithThreads(n int, body func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	was := C.gp_set_threads(C.int(max(n, 1)))
	defer C.gp_set_threads(was)
	body()
}

// Live returns the number of tensors that have not been freed, for finding leaks.
func Live() int { return int(C.gp_live()) }

func flag(b bool) C.int {
	if b {
		return 1
	}
	return 0
}
