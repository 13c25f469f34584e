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
