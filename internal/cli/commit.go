package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// Commit returns the commit that this program was built from, with "-dirty" after it if the source
// had been changed, or "" if the build did not record one.
var Commit = sync.OnceValue(func() string {
	stamps := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			stamps[setting.Key] = setting.Value
		}
	}
	commit, dirty := stamps["vcs.revision"], stamps["vcs.modified"] == "true"
	// "go run" records nothing, but it has only just built the program, so the source can be asked.
	if program, _ := os.Executable(); commit == "" && strings.Contains(program, "/go-build") {
		commit, dirty = git("rev-parse", "HEAD"), git("status", "--porcelain", "--", ":/", ":(top,exclude)results") != ""
	}
	if commit != "" && dirty {
		return commit + "-dirty"
	}
	return commit
})

// git returns what a git command prints in this file's folder, or "" if it fails.
func git(args ...string) string {
	_, source, _, _ := runtime.Caller(0)
	out, _ := exec.Command("git", append([]string{"-C", filepath.Dir(source)}, args...)...).Output()
	return strings.TrimSpace(string(out))
}
