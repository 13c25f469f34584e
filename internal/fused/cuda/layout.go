package cuda

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/internal/fused/cuda/driver"
	"github.com/gopinn/gopinn/internal/kernel"
)

const (
	lanes   = 32 // the points of a tile
	threads = 256
	warps   = threads / lanes

	termBytes = kernel.TallyBytes + 4*8 // the prelude's statistics, which are shared too
)

// array is some of a block's memory: shared if there was room, and else the block's own part of scratch.
type array struct {
	shared bool
	offset int
}

func (a array) String() string {
	if a.shared {
		return fmt.Sprint("(SHARED + ", offset(a.offset), ")")
	}
	return fmt.Sprint("(own + ", offset(a.offset), ")")
}

// arena deals out a block's memory, in numbers of the kernel's type.
type arena struct {
	room, pack  int
	shared, own int // taken
}

func (a *arena) take(n int) array {
	n = (n + a.pack - 1) / a.pack * a.pack
	if a.shared+n <= a.room {
		a.shared += n
		return array{true, a.shared - n}
	}
	a.own += n
	return array{false, a.own - n}
}

// layout is where a block keeps everything. A panel is a layer's values, as [neuron][channel][point].
type layout struct {
	kernel *kernel.Kernel
	task   kernel.Task // being printed
	pack   int         // numbers in 16 bytes
	// resident is how many blocks a multiprocessor should hold. Two hide each other's barriers.
	resident    int
	shared, own int // the most that any batch takes

	// A block's gradient starts own. Loose weights are added up in sums first, and those that all
	// neurons have in common get a place there for each warp, after the rest.
	sums   array
	common []int // offsets in the weights
	// For Jacobian rows, the common weights are added up here in place of sums, as [weight][warp][point].
	commonRows array
	tiles      []tile
}

// tile is one batch's arrays.
type tile struct {
	kernel.Batch
	outs, outAdjoints array     // as [out][warp][point] and [out][point]
	post              array     // the panel of the layer in hand: Post, or on the way back PostAdjoint
	pre               [][]array // for each pass, a panel for each layer but the first: Pre, then PreAdjoint
	// staged is a shared copy of a PreAdjoint that is not shared itself. It is unused if it is not shared.
	staged array
}

// stride returns the distance between a panel's rows. The extra pack puts neighbours in other banks.
func (l *layout) stride(pass kernel.Pass) int { return pass.Channels*lanes + l.pack }

func newLayout(k *kernel.Kernel, limits driver.Limits) *layout {
	l := &layout{kernel: k, pack: 16 / k.DType.Size()}
	for _, b := range k.Batches {
		params := slices.Clone(b.Point.Params)
		for _, pass := range b.Passes {
			for _, layer := range pass.Layers {
				params = append(params, layer.Params...)
			}
		}
		for _, place := range params {
			if place.Stride == 0 && !slices.Contains(l.common, place.Offset) {
				l.common = append(l.common, place.Offset)
			}
		}
	}
	room := func(bytes int) int { return (bytes - termBytes*k.Terms - 64) / k.DType.Size() }
	l.resident = 2
	if !l.fit(room(min(limits.SharedPerMultiprocessor/2-limits.SharedReserved, limits.SharedPerBlock))) {
		l.resident = 1
		l.fit(room(limits.SharedPerBlock))
	}
	return l
}

func (l *layout) sumCount() int { return l.kernel.Loose(l.kernel.Weights) + len(l.common)*warps }

// fit lays everything out, the busiest arrays first, and reports whether all are shared.
func (l *layout) fit(room int) bool {
	l.commonRows = array{offset: (l.kernel.Weights + l.pack - 1) / l.pack * l.pack}
	start := arena{room: room, pack: l.pack, own: l.commonRows.offset + len(l.common)*threads}
	gradient := start.own
	l.sums, l.tiles = start.take(l.sumCount()), nil
	l.shared, l.own = 0, 0
	for _, b := range l.kernel.Batches {
		a := start
		t := l.newTile(b, &a, false)
		if a.own > start.own {
			a = start
			t = l.newTile(b, &a, true)
		}
		l.tiles, l.shared, l.own = append(l.tiles, t), max(l.shared, a.shared), max(l.own, a.own)
	}
	return l.own == gradient
}

func (l *layout) newTile(b kernel.Batch, a *arena, staging bool) tile {
	largest := 0
	for _, pass := range b.Passes {
		for _, layer := range pass.Layers {
			largest = max(largest, layer.Width*l.stride(pass))
		}
	}
	t := tile{Batch: b, post: a.take(largest)}
	t.outs, t.outAdjoints = a.take(b.Outs*warps*lanes), a.take(b.Outs*lanes)
	if staging && a.shared+largest <= a.room {
		t.staged = a.take(largest)
	}
	for _, pass := range b.Passes {
		panels := make([]array, len(pass.Layers))
		for i := 1; i < len(panels); i++ {
			panels[i] = a.take(pass.Layers[i].Width * l.stride(pass))
		}
		t.pre = append(t.pre, panels)
	}
	return t
}
