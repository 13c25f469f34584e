package driver

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestNVRTCIsFoundWithEachKindOfLibtorch(t *testing.T) {
	for kind, place := range map[string]string{
		"conda": "torch/lib/libnvrtc.so.12", "archive": "torch/lib/libnvrtc-0123abcd.so.12", "pip": "nvidia/cu13/lib/libnvrtc.so.13",
	} {
		root := filepath.Join(t.TempDir(), "[not a pattern")
		if err := os.CopyFS(root, fstest.MapFS{place: {}, "torch/lib/libnvrtc-builtins.so.12.9": {}, "torch/lib/libnvrtc.alt.so.12": {}}); err != nil {
			t.Fatal(err)
		}
		if got := besideLibtorch(filepath.Join(root, "torch/lib")); !slices.Equal(got, []string{filepath.Join(root, place)}) {
			t.Errorf("%s: found %v", kind, got)
		}
	}
}

// PyTorch's archive has libnvrtc-builtins.so with no version in its name, in a folder that the loader does not search.
func TestBuiltinsWithNoVersionAreFound(t *testing.T) {
	installed := os.Getenv("GOPINN_NVRTC")
	if installed == "" {
		t.Skip("set GOPINN_NVRTC")
	}
	folder := t.TempDir()
	for name, from := range map[string]string{"libnvrtc.so.12": installed, "libnvrtc-builtins.so": matches(filepath.Dir(installed), "libnvrtc-builtins.so*")[0]} {
		content, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	compiler, err := openNVRTC(filepath.Join(folder, "libnvrtc.so.12"))
	if err != nil {
		t.Fatal(err)
	}
	if image, err := compiler.Compile(`extern "C" __global__ void run(double *x) { *x = exp(*x); }`, 80); err != nil || len(image) == 0 {
		t.Errorf("got %d bytes, %v", len(image), err)
	}
}

// NVIDIA's data sheets give 34 TFLOPS of float64 for an H100, 9.7 for an A100, 1.3 for a 4090 and 0.25 for a T4.
// The share leaves out the clock and the cores of a multiprocessor, so it is right only within a few times.
func TestFloat64Share(t *testing.T) {
	for tflops, limits := range map[float64]Limits{
		34: {Multiprocessors: 132, SingleToDouble: 2}, 9.7: {Multiprocessors: 108, SingleToDouble: 2},
		1.3: {Multiprocessors: 128, SingleToDouble: 64}, 0.25: {Multiprocessors: 40, SingleToDouble: 32},
	} {
		if ratio := limits.Float64Share() / (tflops / 34); ratio < 1.0/3 || ratio > 3 {
			t.Errorf("%v TFLOPS: the share is %v", tflops, limits.Float64Share())
		}
	}
}
