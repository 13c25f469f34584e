// Package scripts has the tests of the shell scripts.
package scripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// machine is a checkout and a home with nothing installed, and a PATH with no conda and no curl.
type machine struct {
	*testing.T
	root string
}

func newMachine(t *testing.T) machine {
	m := machine{t, filepath.Join(t.TempDir(), "with space")}
	script, err := os.ReadFile("setup-libtorch")
	must(t, err)
	must(t, os.CopyFS(m.root, fstest.MapFS{
		"scripts/setup-libtorch": {Data: script, Mode: 0o755}, "third_party/go.mod": {}, "torch/torch.go": {}, "bin/.keep": {},
	}))
	for name := range strings.FieldsSeq("bash awk cut dirname flock grep ln mkdir mv realpath rm sort touch cp") {
		path, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(m.root, "bin", name)))
	}
	m.tool("go", "echo bash")
	m.tool("uname", `[ "$1" = -s ] && echo Linux || echo x86_64`)
	return m
}

func (m machine) tool(name, script string) {
	must(m.T, os.WriteFile(filepath.Join(m.root, "bin", name), []byte("#!/usr/bin/env bash\n"+script), 0o755))
}

// libtorch makes a folder that looks like libtorch 2.minor.
func (m machine) libtorch(minor int, cuda bool) string {
	files := fstest.MapFS{"lib/libtorch_cpu.so": {}, "include/torch/csrc/api/include/torch/version.h": {
		Data: fmt.Appendf(nil, "#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR %d\n#define TORCH_VERSION_PATCH 0\n", minor),
	}}
	if cuda {
		files["lib/libtorch_cuda.so"] = &fstest.MapFile{}
	}
	folder := m.TempDir()
	must(m.T, os.CopyFS(folder, files))
	return folder
}

// setup runs the script, and checks whether it succeeds and what it says.
func (m machine) setup(succeeds bool, says string, environment ...string) {
	m.Helper()
	cmd := exec.Command(filepath.Join(m.root, "scripts/setup-libtorch"))
	cmd.Env = append([]string{"PATH=" + m.root + "/bin", "HOME=" + m.root}, environment...)
	output, err := cmd.CombinedOutput()
	if succeeds != (err == nil) || !strings.Contains(string(output), says) || says == "" && len(output) > 0 {
		m.Fatalf("got %v and %q, want %q", err, output, says)
	}
}

func TestGivenLibtorch(t *testing.T) {
	m := newMachine(t)
	m.setup(false, "is not a libtorch", "LIBTORCH=/nowhere")
	m.setup(false, "libtorch 2.9.0; 2.10 or later is needed", "LIBTORCH="+m.libtorch(9, false))
	m.setup(false, "has no CUDA", "LIBTORCH="+m.libtorch(10, false), "CUDA=1")
	m.setup(true, "2.10.0 (cpu)", "LIBTORCH="+m.libtorch(10, false))
	m.setup(true, "2.11.0 (cuda)", "LIBTORCH="+m.libtorch(11, true))
	m.setup(true, "")
	if stamp, err := os.ReadFile(m.root + "/torch/libtorch_stamp.h"); err != nil || !strings.Contains(string(stamp), "2.11.0") {
		t.Errorf("the stamp is %q, %v", stamp, err)
	}
}

func TestCondaIsAskedOnceForEachKind(t *testing.T) {
	m := newMachine(t)
	m.tool("micromamba", "exit 1")
	m.tool("conda", fmt.Sprintf(`[[ $* == *=cuda* ]] && cp -r %q "$5" || cp -r %q "$5"`, m.libtorch(10, true), m.libtorch(14, false)))
	m.setup(true, "2.14.0 (cpu)")
	m.setup(true, "2.10.0 (cuda)", "CUDA=1")
	m.tool("conda", "exit 1")
	m.setup(true, "2.14.0 (cpu)", "CUDA=0")
	must(t, os.Remove(m.root+"/third_party/libtorch"))
	m.tool("nvidia-smi", "echo GPU 0: some card")
	m.setup(true, "2.10.0 (cuda)")
}

func TestArchiveIsTheLastResort(t *testing.T) {
	m := newMachine(t)
	m.setup(false, "install curl and unzip")
	m.tool("unzip", fmt.Sprintf(`[ -e "$2" ] && cp -r %q "$4/libtorch"`, m.libtorch(10, false)))
	m.tool("curl", `touch "$6"; exit 18`)
	m.setup(false, "the download failed")
	m.tool("curl", `touch "$6"`)
	m.setup(true, "2.10.0 (cpu)")
}

// The bash 3.2 of macOS has no "declare -A". An exported function stands in for its failure.
func TestMacOSIsToldWhyNot(t *testing.T) {
	m := newMachine(t)
	m.tool("uname", "echo Darwin")
	m.setup(false, "Linux only", "BASH_FUNC_declare%%=() { return 2; }")
}

func TestAnyGo126MayBuild(t *testing.T) {
	module, err := os.ReadFile("../go.mod")
	if err != nil || !strings.Contains(string(module), "\ngo 1.26.0\n") || strings.Contains(string(module), "toolchain") {
		t.Errorf("go.mod should ask for go 1.26.0 and no toolchain (%v)", err)
	}
}

func TestEveryGPUKernelIsSanitized(t *testing.T) {
	script, err := os.ReadFile("gpu-check")
	must(t, err)
	source, err := os.ReadFile("../internal/fused/cuda/cuda.go")
	must(t, err)
	sanitized := regexp.MustCompile(string(regexp.MustCompile(`regex=(.*?)'`).FindSubmatch(script)[1]))
	kernels := regexp.MustCompile(`Kernel += "(\w+)"`).FindAllSubmatch(source, -1)
	for _, name := range kernels {
		if !sanitized.Match(name[1]) {
			t.Errorf("gpu-check leaves out %s", name[1])
		}
	}
	if len(kernels) < 5 || !strings.Contains(string(script), "-optimizer lm") {
		t.Errorf("found %d kernels, or no run that takes rows", len(kernels))
	}
}
