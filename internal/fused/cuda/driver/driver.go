// Package driver calls NVIDIA's driver and its compiler, NVRTC. Both are loaded when they are first
// needed, so one build runs with a GPU and without.
package driver

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gopinn/gopinn/torch"
)

// Limits are what a GPU reports of itself. Shared memory is in bytes.
type Limits struct {
	Capability              int // 86 for sm_86
	Multiprocessors         int
	SharedPerBlock          int // the most that a kernel may ask for
	SharedPerMultiprocessor int
	SharedReserved          int // by the driver, for each block
	SingleToDouble          int // how many times faster float32 is than float64
}

// Float64Share returns about what share of an H100's speed in float64 the GPU has. An H100 has 132
// multiprocessors at half their float32 speed, and a 4090 has 128 at 1/64 of it.
func (l Limits) Float64Share() float64 {
	return float64(l.Multiprocessors) / float64(max(l.SingleToDouble, 2)) / (132 / 2)
}

// GPU is the first visible device, in the context and on the stream that libtorch uses by default.
// So kernels and tensor operations run in the order that they were called.
type GPU struct {
	Limits
	context uintptr

	lock    sync.Mutex
	modules map[[sha256.Size]byte]uintptr // which stay loaded, since few are ever made

	errorString  func(status int32, text **byte) int32
	setContext   func(context uintptr) int32
	loadModule   func(module *uintptr, image *byte) int32
	getFunction  func(function *uintptr, module uintptr, name string) int32
	setAttribute func(function uintptr, attribute, value int32) int32
	launch       uintptr
}

// System returns the GPU of the installed driver.
var System = sync.OnceValues(func() (*GPU, error) { return Open("libcuda.so.1") })

// bind loads a library, and points each of some variables of function type at its function of that name.
func bind(path string, functions map[string]any) (library uintptr, err error) {
	if library, err = purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL); err != nil {
		return 0, err
	}
	for name, variable := range functions {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return 0, err
		}
		purego.RegisterFunc(variable, address)
	}
	return library, nil
}

// Open returns the first GPU of a driver library.
func Open(path string) (*GPU, error) {
	var (
		g            = &GPU{modules: map[[sha256.Size]byte]uintptr{}}
		initialise   func(flags uint32) int32
		getDevice    func(device *int32, ordinal int32) int32
		getAttribute func(value *int32, attribute, device int32) int32
		retain       func(context *uintptr, device int32) int32
		device       int32
	)
	library, err := bind(path, map[string]any{
		"cuInit": &initialise, "cuDeviceGet": &getDevice, "cuDeviceGetAttribute": &getAttribute, "cuDevicePrimaryCtxRetain": &retain,
		"cuGetErrorString": &g.errorString, "cuCtxSetCurrent": &g.setContext, "cuModuleLoadData": &g.loadModule,
		"cuModuleGetFunction": &g.getFunction, "cuFuncSetAttribute": &g.setAttribute,
	})
	if err == nil {
		g.launch, err = purego.Dlsym(library, "cuLaunchKernel")
	}
	if err != nil {
		return nil, fmt.Errorf("loading NVIDIA's driver: %w", err)
	}
	status := cmp.Or(initialise(0), getDevice(&device, 0))
	attribute := func(number int32) int {
		var value int32
		status = cmp.Or(status, getAttribute(&value, number, device))
		return int(value)
	}
	// The numbers are those of CUdevice_attribute.
	g.Limits = Limits{
		Capability: 10*attribute(75) + attribute(76), Multiprocessors: attribute(16),
		SharedPerBlock: attribute(97), SharedPerMultiprocessor: attribute(81), SharedReserved: attribute(111), SingleToDouble: attribute(87),
	}
	if err := g.check("opening the GPU", cmp.Or(status, retain(&g.context, device))); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *GPU) check(doing string, status int32) error {
	const outOfMemory = 2
	var text *byte
	switch {
	case status == 0:
		return nil
	case status == outOfMemory:
		return fmt.Errorf("%s: the GPU is %w: free some, or use fewer points or a smaller network", doing, torch.ErrOutOfMemory)
	case g.errorString(status, &text) == 0:
		return fmt.Errorf("%s: %s (CUDA error %d)", doing, unix.BytePtrToString(text), status)
	}
	return fmt.Errorf("%s: CUDA error %d", doing, status)
}

// current runs body on a thread whose context is the GPU's.
func (g *GPU) current(body func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := g.check("entering the GPU's context", g.setContext(g.context)); err != nil {
		return err
	}
	return body()
}

// Launch is a kernel with its grid, and the bytes of dynamic shared memory that it needs.
type Launch struct {
	Name                    string
	Blocks, Threads, Shared int
}

// Load loads an image from [NVRTC.Compile]. The function that it returns queues all the launches,
// n times over. Each kernel gets two arguments: what first points at, and the round, as an int64.
func (g *GPU) Load(image []byte, launches []Launch) (func(first unsafe.Pointer, n int64) error, error) {
	functions := make([]uintptr, len(launches))
	err := g.current(func() error {
		module, err := g.module(image)
		for i, l := range launches {
			const maxDynamicShared = 8 // of CUfunction_attribute; without it the limit is 48 KiB
			if err == nil {
				err = g.check("finding kernel "+l.Name, g.getFunction(&functions[i], module, l.Name))
			}
			if err == nil {
				err = g.check("reserving shared memory", g.setAttribute(functions[i], maxDynamicShared, int32(l.Shared)))
			}
		}
		return err
	})
	return func(first unsafe.Pointer, n int64) error {
		return g.current(func() error { return g.queue(functions, launches, first, n) })
	}, err
}

func (g *GPU) module(image []byte) (uintptr, error) {
	g.lock.Lock()
	defer g.lock.Unlock()
	key := sha256.Sum256(image)
	module, loaded := g.modules[key]
	if !loaded {
		if err := g.check("loading a kernel", g.loadModule(&module, &image[0])); err != nil {
			return 0, err
		}
		g.modules[key] = module
	}
	return module, nil
}

func (g *GPU) queue(functions []uintptr, launches []Launch, first unsafe.Pointer, n int64) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	round := new(int64)
	arguments := &[2]unsafe.Pointer{first, unsafe.Pointer(round)} // the driver copies them at each launch
	pinner.Pin(first)
	pinner.Pin(round)
	for ; *round < n; *round++ {
		for i, l := range launches {
			// Called without reflection, since a step is only some tens of microseconds.
			status, _, _ := purego.SyscallN(g.launch, functions[i], uintptr(l.Blocks), 1, 1, uintptr(l.Threads), 1, 1,
				uintptr(l.Shared), 0, uintptr(unsafe.Pointer(arguments)), 0)
			if int32(status) != 0 {
				return g.check("launching kernel "+l.Name, int32(status))
			}
		}
	}
	return nil
}
