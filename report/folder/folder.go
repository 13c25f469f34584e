// Package folder keeps a run's results in a folder that may also hold the user's own files. It replaces or
// removes only a file that an earlier run wrote there, that has not changed since, and that is no input.
package folder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"
)

// Record is the file that lists what runs have written, as sha256sum would.
const Record = ".gopinn-files"

// Folder is where one run writes, locked against any other. It is safe for concurrent use.
type Folder struct {
	Path string

	lock    *os.File
	inputs  []fs.FileInfo
	mutex   sync.Mutex
	sums    map[string][]string // of each name: what it held when it was written, the latest last
	written map[string]bool     // by this run
}

// Fresh makes a new folder, named by a stem and if need be a number.
func Fresh(stem string) (path string, err error) {
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return stem, err
	}
	path = stem
	for n := 2; ; n++ {
		if err = os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = fmt.Sprint(stem, "-", n)
	}
}

// Open makes a folder if need be, and locks it. The run's inputs are never touched, wherever they lie.
func Open(path string, inputs ...string) (*Folder, error) {
	f := &Folder{Path: path, sums: map[string][]string{}, written: map[string]bool{}}
	err := os.MkdirAll(path, 0o777)
	if err == nil {
		err = syscall.Access(path, 2)
	}
	if err == nil {
		f.lock, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is no folder that can be written: %w", path, err)
	}
	// Some network file systems have no locks.
	if errors.Is(syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another solve is writing to %s", path), f.lock.Close())
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			f.inputs = append(f.inputs, info)
		}
	}
	record, _ := f.Read(Record) // without one, nothing here is a run's
	for line := range strings.Lines(string(record)) {
		if sum, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "  "); ok && name == filepath.Base(name) {
			f.sums[name] = append(f.sums[name], sum)
		}
	}
	return f, nil
}

// Close gives up the lock.
func (f *Folder) Close() { _ = f.lock.Close() }

// Has reports whether anything goes by a name.
func (f *Folder) Has(name string) bool {
	_, err := os.Lstat(filepath.Join(f.Path, name))
	return err == nil
}

// Read returns a plain file's content.
func (f *Folder) Read(name string) ([]byte, error) {
	if info, err := os.Stat(filepath.Join(f.Path, name)); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no plain file", name)
	}
	return os.ReadFile(filepath.Join(f.Path, name))
}

// sum returns a plain file's checksum, or "".
func (f *Folder) sum(name string) string {
	path, hash := filepath.Join(f.Path, name), sha256.New()
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Adopt counts a file as a run's, on evidence of the caller's, unless the record has a file of that name.
func (f *Folder) Adopt(name string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if sum := f.sum(name); sum != "" && f.sums[name] == nil {
		f.sums[name] = []string{sum}
	}
}

// Results returns the names of the files that runs have left here.
func (f *Folder) Results() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.sums)), func(name string) bool { return !f.Has(name) || f.check(name) != nil })
}

// Check returns why a name cannot be written, or nil.
func (f *Folder) Check(name string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.check(name)
}

func (f *Folder) check(name string) error {
	path := filepath.Join(f.Path, name)
	switch info, _ := os.Stat(path); {
	case !f.Has(name):
		return nil
	case slices.ContainsFunc(f.inputs, func(input fs.FileInfo) bool { return os.SameFile(input, info) }):
		return fmt.Errorf("%s is an input of this problem, and a result has the same name", path)
	case f.sums[name] == nil:
		return fmt.Errorf("%s is in the way of a result, and no run of gopinn wrote it", path)
	case !slices.Contains(f.sums[name], f.sum(name)):
		return fmt.Errorf("%s is in the way of a result, and has changed since gopinn wrote it", path)
	}
	return nil
}

// Write replaces a file, whole or not at all. The record comes first and lists both the old content and the new,
// so that a run which is killed in between still knows its file.
func (f *Folder) Write(name string, content []byte) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := f.check(name); err != nil {
		return err
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(content))
	f.sums[name] = slices.DeleteFunc([]string{f.sum(name), sum}, func(sum string) bool { return sum == "" })
	if err := f.writeRecord(); err != nil {
		return err
	}
	if err := WriteFile(filepath.Join(f.Path, name), content); err != nil {
		return err
	}
	f.sums[name], f.written[name] = []string{sum}, true
	return nil
}

// RemoveStale removes the results of earlier runs that this one has not replaced.
func (f *Folder) RemoveStale() (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for name := range f.sums {
		if !f.written[name] && f.Has(name) && f.check(name) == nil {
			err = errors.Join(err, os.Remove(filepath.Join(f.Path, name)))
		}
	}
	maps.DeleteFunc(f.sums, func(name string, _ []string) bool { return !f.Has(name) })
	return errors.Join(err, f.writeRecord())
}

func (f *Folder) writeRecord() error {
	var record []byte
	for _, name := range slices.Sorted(maps.Keys(f.sums)) {
		for _, sum := range f.sums[name] {
			record = fmt.Appendf(record, "%s  %s\n", sum, name)
		}
	}
	return WriteFile(filepath.Join(f.Path, Record), record)
}

// WriteFile writes a file anywhere, whole or not at all, and makes its folder if need be.
func WriteFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
