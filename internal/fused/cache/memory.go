package cache

import (
	"crypto/sha256"
	"sync"
)

// Memory remembers what this process has compiled, which serves even where there is no folder to keep it in.
// The zero value is ready, and is safe for concurrent use.
type Memory[T any] struct{ entries sync.Map }

type entry[T any] struct {
	sync.Mutex
	value T
	made  bool
}

// Get is the function [Get], but once for each key. A failure is not remembered, and goroutines that want
// the same key wait for one another.
func (m *Memory[T]) Get(key, extension string, build func(path string) error, open func(path string) (T, error)) (value T, err error) {
	found, _ := m.entries.LoadOrStore(sha256.Sum256([]byte(key)), &entry[T]{})
	e := found.(*entry[T])
	e.Lock()
	defer e.Unlock()
	if !e.made {
		e.value, err = Get(key, extension, build, open)
		e.made = err == nil
	}
	return e.value, err
}
