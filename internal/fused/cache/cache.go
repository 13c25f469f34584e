// Package cache keeps compiled kernels between runs, in the folder gopinn/kernels of the user's cache.
package cache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"
)

// Get returns what open makes of the file for a key. If there is no such file, or it is damaged,
// build first writes one at the path that it is given. Any number of processes may do this at once.
//
// The files are code that will run. So if others could write to the folder, or there is no folder,
// Get builds in a private one and keeps nothing.
func Get[T any](key, extension string, build func(path string) error, open func(path string) (T, error)) (value T, err error) {
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	folder, usable := folder()
	if usable {
		// Another process may evict the file before it is opened.
		if path, ok := intact(folder, name, extension); ok {
			if value, err = open(path); err == nil {
				return value, nil
			}
		}
	}
	private, err := os.MkdirTemp("", "gopinn-")
	if err != nil {
		return value, err
	}
	defer func() { _ = os.RemoveAll(private) }()
	path := filepath.Join(private, name+extension)
	if err := build(path); err != nil {
		return value, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	// A cache that is full or read-only costs only time.
	kept := filepath.Join(folder, fileName(name, content, extension))
	if usable && renameio.WriteFile(kept, content, 0o600, renameio.WithTempDir(folder)) == nil {
		evict(folder)
		// The folder may be on a disk that lets nothing run.
		if value, err = open(kept); err == nil {
			return value, nil
		}
	}
	return open(path)
}

// Most is how many files the cache keeps. A kernel takes some tens of kilobytes.
const Most = 2000

// evict removes the older half of a folder that is full.
func evict(folder string) {
	entries, _ := os.ReadDir(folder)
	if len(entries) <= Most {
		return
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files[:len(files)/2] {
		_ = os.Remove(filepath.Join(folder, file.Name()))
	}
}

// fileName has a checksum in it, since loading a library that was cut short crashes the process.
func fileName(name string, content []byte, extension string) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%s-%x%s", name, sum[:8], extension)
}

func intact(folder, name, extension string) (path string, ok bool) {
	root := os.DirFS(folder)
	matches, _ := fs.Glob(root, name+"-*"+extension)
	for _, match := range matches {
		if content, err := fs.ReadFile(root, match); err == nil && match == fileName(name, content, extension) {
			return filepath.Join(folder, match), true
		}
	}
	return "", false
}

// folder returns the cache's folder, and whether it is there and only this user can change it.
func folder() (path string, usable bool) {
	base, err := os.UserCacheDir()
	path = filepath.Join(base, "gopinn", "kernels")
	if err != nil || os.MkdirAll(path, 0o700) != nil {
		return "", false
	}
	return path, private(path, 0o022) && private(filepath.Dir(path), 0o002)
}

// private reports whether this user owns path, and it has none of the forbidden permissions.
func private(path string, forbidden os.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&forbidden == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
