package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gopinn/gopinn/internal/fused/cache"
	"github.com/gopinn/gopinn/internal/kernel"
)

// NVRTC is NVIDIA's compiler library.
type NVRTC struct {
	version      string
	capabilities []int32 // that it compiles for, rising
	compiled     cache.Memory[[]byte]

	create  func(program *uintptr, source, name string, headers int32, contents, names uintptr) int32
	compile func(program uintptr, count int32, options **byte) int32
	destroy func(program *uintptr) int32
	outputs [3]output
}

// output is one thing that a compilation leaves.
type output struct {
	size func(program uintptr, size *uintptr) int32
	read func(program uintptr, to *byte) int32
}

const (
	logOutput = iota
	cubinOutput
	ptxOutput
)

// FindNVRTC opens the NVRTC at $GOPINN_NVRTC, or else the one that came with the libtorch in a
// folder: conda and PyTorch's archive keep it there, and pip in a package of NVIDIA's beside torch.
// Failing those it asks the system's loader.
func FindNVRTC(libtorch string) (*NVRTC, error) {
	if path := os.Getenv("GOPINN_NVRTC"); path != "" {
		return openNVRTC(path)
	}
	for _, path := range append(besideLibtorch(libtorch), "libnvrtc.so.13", "libnvrtc.so.12") {
		if n, err := openNVRTC(path); err == nil {
			return n, nil
		}
	}
	return nil, fmt.Errorf("%w: NVRTC is not with the libtorch in %s (set GOPINN_NVRTC to its libnvrtc.so)", kernel.ErrNoCompiler, libtorch)
}

func besideLibtorch(folder string) []string {
	packages := filepath.Dir(filepath.Dir(folder))
	hashed := "libnvrtc-" + strings.Repeat("[0-9a-f]", 8) + ".so.*"
	return slices.Concat(matches(folder, "libnvrtc.so.*"), matches(folder, hashed), matches(packages, "nvidia/*/lib/libnvrtc.so.*"))
}

func matches(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern)
	for i := range paths {
		paths[i] = filepath.Join(folder, paths[i])
	}
	return paths
}

func openNVRTC(path string) (*NVRTC, error) {
	// NVRTC asks the loader for this by its name and version alone, which fails where its folder is not on
	// the path, or where the file's name has no version, as in PyTorch's archive. Once loaded, it is found.
	for _, builtins := range matches(filepath.Dir(path), "libnvrtc-builtins.so*") {
		if filepath.Dir(path) != "." {
			_, _ = bind(builtins, nil)
		}
	}
	var (
		n          NVRTC
		version    func(major, minor *int32) int32
		countArchs func(count *int32) int32
		listArchs  func(archs *int32) int32
	)
	functions := map[string]any{
		"nvrtcVersion": &version, "nvrtcGetNumSupportedArchs": &countArchs, "nvrtcGetSupportedArchs": &listArchs,
		"nvrtcCreateProgram": &n.create, "nvrtcCompileProgram": &n.compile, "nvrtcDestroyProgram": &n.destroy,
	}
	for i, name := range []string{logOutput: "ProgramLog", cubinOutput: "CUBIN", ptxOutput: "PTX"} {
		functions["nvrtcGet"+name+"Size"], functions["nvrtcGet"+name] = &n.outputs[i].size, &n.outputs[i].read
	}
	if _, err := bind(path, functions); err != nil {
		return nil, fmt.Errorf("loading NVRTC: %w", err)
	}
	var major, minor, count int32
	if cmp.Or(version(&major, &minor), countArchs(&count)) == 0 && count > 0 {
		n.version, n.capabilities = fmt.Sprint(major, ".", minor), make([]int32, count)
		if listArchs(&n.capabilities[0]) == 0 {
			return &n, nil
		}
	}
	return nil, errors.New("NVRTC does not say what it can compile for")
}

// Compile returns machine code for a GPU, from the cache if it is there. For a GPU that is newer
// than NVRTC it returns PTX, which the driver compiles.
func (n *NVRTC) Compile(source string, capability int) ([]byte, error) {
	architecture, want := fmt.Sprint("sm_", capability), cubinOutput
	if i, known := slices.BinarySearch(n.capabilities, int32(capability)); !known && i == 0 {
		return nil, fmt.Errorf("%w: NVRTC %s is too new for a GPU of %s", kernel.ErrNoCompiler, n.version, architecture)
	} else if !known {
		architecture, want = fmt.Sprint("compute_", n.capabilities[i-1]), ptxOutput
	}
	// Denormals are flushed, as on the CPU. Division in float32 is within 2 ulp, and much quicker for it.
	options := []string{"--gpu-architecture=" + architecture, "--std=c++17", "--ftz=true", "--prec-div=false", "--disable-warnings"}
	build := func(path string) error {
		image, err := n.build(source, options, n.outputs[want])
		if err != nil {
			return fmt.Errorf("%w that works: %w", kernel.ErrNoCompiler, err)
		}
		return os.WriteFile(path, image, 0o600)
	}
	return n.compiled.Get(fmt.Sprintf("nvrtc %s %q\n%s", n.version, options, source), ".cuda", build, os.ReadFile)
}

func (n *NVRTC) build(source string, options []string, want output) ([]byte, error) {
	var program uintptr
	if status := n.create(&program, source, "kernel.cu", 0, 0, 0); status != 0 {
		return nil, fmt.Errorf("compiling a kernel: NVRTC error %d", status)
	}
	defer n.destroy(&program)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var texts []*byte
	for _, option := range options {
		text := &append([]byte(option), 0)[0]
		pinner.Pin(text)
		texts = append(texts, text)
	}
	status := n.compile(program, int32(len(texts)), &texts[0])
	if image := want.of(program); status == 0 && len(image) > 0 {
		return image, nil
	}
	log := unix.ByteSliceToString(n.outputs[logOutput].of(program))
	return nil, fmt.Errorf("compiling a kernel: NVRTC error %d: %s", status, strings.TrimSpace(log))
}

// of returns the output, or nil if there is none.
func (o output) of(program uintptr) []byte {
	var size uintptr
	if o.size(program, &size) != 0 || size == 0 {
		return nil
	}
	content := make([]byte, size)
	if o.read(program, &content[0]) != 0 {
		return nil
	}
	return content
}
