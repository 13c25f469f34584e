package sparse

import (
	"math/bits"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Arena is memory for one factor after another. Touching new pages takes longer than the arithmetic that is done on
// them, so nothing is given back between factors. The zero value is ready, and is safe for concurrent use.
type Arena struct {
	mutex sync.Mutex
	free  [64][][]float64 // by the logarithm of their capacity
	slabs [][]float64     // that hold the latest factor
	used  []int           // of each of those
}

// Matrix returns one of zeros.
func (a *Arena) Matrix(rows, columns int) Matrix {
	n := rows * columns
	class := bits.Len(uint(max(n, 1) - 1))
	var data []float64
	a.mutex.Lock()
	if free := a.free[class]; len(free) > 0 {
		data, a.free[class] = free[len(free)-1][:n], free[:len(free)-1]
	}
	a.mutex.Unlock()
	if clear(data); data == nil {
		data = allocate(1 << class)[:n]
	}
	return Matrix{Rows: rows, Cols: columns, Stride: columns, Data: data}
}

// Free takes back what [Arena.Matrix] has returned.
func (a *Arena) Free(m Matrix) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	class := bits.Len(uint(cap(m.Data) - 1))
	a.free[class] = append(a.free[class], m.Data)
}

// keep returns room that lasts until the next factor begins. It is not cleared.
func (a *Arena) keep(n int) []float64 {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for i, slab := range a.slabs {
		if a.used[i]+n <= len(slab) {
			a.used[i] += n
			return slab[a.used[i]-n : a.used[i]]
		}
	}
	a.slabs, a.used = append(a.slabs, allocate(max(n, 1<<min(14+2*len(a.slabs), 22)))), append(a.used, n)
	return a.slabs[len(a.slabs)-1][:n]
}

// allocate asks for huge pages, which are much quicker to touch for the first time.
func allocate(n int) []float64 {
	const hugePage = 2 << 20
	data := make([]float64, n)
	if 8*n >= 2*hugePage {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*n), unix.MADV_HUGEPAGE) // it is only advice
	}
	return data
}
