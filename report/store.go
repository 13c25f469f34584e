package report

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/google/renameio/v2"
)

// Store is a folder of finished runs, which many processes on many machines may share. Each run has
// a folder of its own that appears whole or not at all, and is never changed afterwards.
type Store string

const (
	runFile = "run.json"
	format  = 1
)

type stored struct {
	Format int `json:"format"`
	Run
}

// Prepare makes the store and tries it, so that no run ends with nowhere to go.
func (s Store) Prepare() error {
	probe, err := s.draft()
	if err != nil {
		return err
	}
	return os.Remove(probe)
}

// draft makes a hidden folder in the store. Unlike [os.MkdirTemp], it leaves its mode to the umask.
func (s Store) draft() (string, error) {
	path := filepath.Join(string(s), ".unfinished-"+rand.Text())
	return path, os.MkdirAll(path, 0o777)
}

// Folder returns where a run is kept.
func (s Store) Folder(setup Setup) string {
	text, _ := json.Marshal(setup) // its numbers are finite
	key := sha256.Sum256(text)
	return filepath.Join(string(s), fmt.Sprintf("%s-%s-%s-%x", setup.Experiment, setup.Problem, setup.Act, key[:6]))
}

// Load returns the run with a setup, or nil if it has not been done.
func (s Store) Load(setup Setup) (*Run, error) {
	folder := s.Folder(setup)
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found stored
	text, err := os.ReadFile(filepath.Join(folder, runFile))
	if err == nil {
		err = json.Unmarshal(text, &found)
	}
	switch {
	case err != nil:
	case found.Format != format:
		err = fmt.Errorf("its format is %d, and this version reads %d", found.Format, format)
	case !reflect.DeepEqual(found.Setup, setup):
		err = errors.New("it holds a run with other settings")
	default:
		return &found.Run, nil
	}
	return nil, fmt.Errorf("cannot use %s: %w; move it away to do the run again", folder, err)
}

// Save keeps a run, with more files by name. If another process kept the same run first, that stays.
func (s Store) Save(run Run, files map[string][]byte) error {
	text, err := json.Marshal(stored{format, run})
	if err != nil {
		return err
	}
	draft, err := s.draft()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	err = write(draft, runFile, append(text, '\n'))
	for name, content := range files {
		err = cmp.Or(err, write(draft, name, content))
	}
	if err == nil {
		if err = os.Rename(draft, s.Folder(run.Setup)); errors.Is(err, fs.ErrExist) {
			return nil
		}
	}
	return err
}

// Write puts a file at the top of the store, whole or not at all.
func (s Store) Write(name string, content []byte) error { return write(string(s), name, content) }

// write also waits for the disk, so that a folder renamed afterwards holds no empty file after a crash.
func write(folder, name string, content []byte) error {
	return renameio.WriteFile(filepath.Join(folder, name), content, 0o666, renameio.WithTempDir(folder))
}
