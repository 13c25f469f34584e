package table

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
)

const (
	infinity = -1 // a corner: a cell that has it stands for all that lies beyond one face of the hull
	none     = -1 // a cell
)

// cell is a triangle or a tetrahedron. Each neighbour is across the face opposite that corner.
type cell struct{ corners, neighbours [4]int32 }

// delaunay builds a triangulation in two or three dimensions, by the method of Bowyer and Watson: each new point
// removes the cells whose spheres hold it, and is joined to the faces of that cavity.
type delaunay struct {
	predicates
	points []vec
	cells  []cell  // right-handed; one at infinity is so when a point beyond its face stands in for that corner
	marks  []int32 // of each cell: its conflict with the newest point, as +-stamp, or else removed
	stamp  int32
	spare  []int32 // removed cells
	last   int32   // a cell near the newest point

	cavity []int32
	seams  []seam
}

const removed = -1 << 31

// seam is a face of a new cell that has the new point, named by its other corners.
type seam struct {
	key        uint64
	cell, face int32
}

var errTangled = errors.New("its rows lie on a few long lines, which makes too many tetrahedra: thin them out along those lines")

// triangulate returns cells that fill the convex hull of some snapped points, starting from one that is not flat.
// It is quick if points that are close in the list are close in space.
func triangulate(dimensions int, points []vec, first [4]int32) ([]cell, error) {
	mostCells := 400_000 + 8*len(points) // points in space have about 7 each, but may have as many as there are points
	d := &delaunay{predicates: predicates{dimensions: dimensions}, points: points}
	d.start(first)
	for _, point := range insertionOrder(len(points)) {
		if d.insert(point); len(d.cells) > mostCells {
			return nil, errTangled
		}
	}
	return compact(d.cells, func(c int32) bool { return d.marks[c] != removed && d.infiniteCorner(c) < 0 }), nil
}

// insertionOrder goes in random rounds of doubling size, which keeps cavities small, and through each round in the
// points' own order, which keeps walks short.
func insertionOrder(count int) []int32 {
	order := make([]int32, count)
	for i := range order {
		order[i] = int32(i)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(count, func(i, j int) { order[i], order[j] = order[j], order[i] })
	for end := count; end > 1; end /= 2 {
		slices.Sort(order[end/2 : end])
	}
	return order
}

// compact returns the cells to keep. A neighbour that is not kept becomes none.
func compact(cells []cell, keep func(c int32) bool) []cell {
	places, kept := make([]int32, len(cells)), cells[:0]
	for c := range int32(len(cells)) {
		if places[c] = none; keep(c) {
			places[c], kept = int32(len(kept)), append(kept, cells[c])
		}
	}
	for c := range kept {
		for face, neighbour := range kept[c].neighbours {
			if neighbour != none {
				kept[c].neighbours[face] = places[neighbour]
			}
		}
	}
	return kept
}

// start makes one cell, and joins each of its faces to infinity.
func (d *delaunay) start(corners [4]int32) {
	if s := d.simplex(&corners, -1, 0); d.orientation(&s) < 0 {
		corners[0], corners[1] = corners[1], corners[0]
	}
	d.add(cell{corners: corners})
	for face := range d.dimensions + 1 {
		outer, other := cell{corners: corners}, (face+1)%(d.dimensions+1)
		outer.corners[face], outer.corners[other] = corners[other], infinity // the swap turns it inside out
		d.cells[0].neighbours[face] = d.addFacing(outer, other)
	}
	d.sew()
}

func (d *delaunay) add(c cell) int32 {
	if n := len(d.spare) - 1; n >= 0 {
		d.last, d.spare = d.spare[n], d.spare[:n]
		d.cells[d.last], d.marks[d.last] = c, 0
	} else {
		d.last, d.cells, d.marks = int32(len(d.cells)), append(d.cells, c), append(d.marks, 0)
	}
	return d.last
}

// addFacing adds a cell that has its neighbour across one face. The other faces wait for sew.
func (d *delaunay) addFacing(c cell, joined int) int32 {
	index := d.add(c)
	for face := range d.dimensions + 1 {
		if face == joined {
			continue
		}
		var low, high uint32
		for i, corner := range c.corners[:d.dimensions+1] {
			if n := uint32(corner + 2); i != face && i != joined {
				low, high = min(high, n), max(high, n)
			}
		}
		d.seams = append(d.seams, seam{uint64(high)<<32 | uint64(low), index, int32(face)})
	}
	return index
}

// sew makes neighbours of the two cells at each seam.
func (d *delaunay) sew() {
	slices.SortFunc(d.seams, func(a, b seam) int { return cmp.Compare(a.key, b.key) })
	for i := 0; i < len(d.seams); i += 2 {
		a, b := d.seams[i], d.seams[i+1]
		d.cells[a.cell].neighbours[a.face], d.cells[b.cell].neighbours[b.face] = b.cell, a.cell
	}
	d.seams = d.seams[:0]
}

func (d *delaunay) infiniteCorner(c int32) int {
	return slices.Index(d.cells[c].corners[:d.dimensions+1], infinity)
}

// simplex returns the places of some corners, with a point in place of one of them.
func (d *delaunay) simplex(corners *[4]int32, replaced int, point int32) (s simplex) {
	for i, corner := range corners[:d.dimensions+1] {
		if i == replaced {
			corner = point
		}
		s[i] = d.points[corner]
	}
	return s
}

// side is positive if a point is on the same side of a cell's face as the cell.
func (d *delaunay) side(c int32, face int, point int32) int {
	s := d.simplex(&d.cells[c].corners, face, point)
	return d.orientation(&s)
}

func (d *delaunay) conflicts(c, point int32) bool {
	if face := d.infiniteCorner(c); face >= 0 {
		if side := d.side(c, face, point); side != 0 {
			return side > 0
		}
		c = d.cells[c].neighbours[face] // its sphere meets the face's plane in the face's own circle
	}
	s := d.simplex(&d.cells[c].corners, -1, 0)
	return d.inSphere(&s, d.points[point]) > 0
}

// walk returns a cell that holds a point. In a Delaunay triangulation such a walk cannot go in a circle.
func (d *delaunay) walk(point int32) int32 {
	c, previous := d.last, int32(none)
	if face := d.infiniteCorner(c); face >= 0 {
		c = d.cells[c].neighbours[face]
	}
	for face := 0; face <= d.dimensions; face++ {
		if next := d.cells[c].neighbours[face]; next != previous && d.side(c, face, point) < 0 {
			if d.infiniteCorner(next) >= 0 {
				return next
			}
			previous, c, face = c, next, -1
		}
	}
	return c
}

func (d *delaunay) insert(point int32) {
	home := d.walk(point)
	if !d.conflicts(home, point) {
		return // it is a corner already
	}
	d.stamp++
	d.cavity, d.marks[home] = append(d.cavity[:0], home), d.stamp
	for i := 0; i < len(d.cavity); i++ {
		c := d.cavity[i]
		for face := range d.dimensions + 1 {
			next := d.cells[c].neighbours[face]
			if mark := d.marks[next]; mark != d.stamp && mark != -d.stamp {
				if d.marks[next] = -d.stamp; d.conflicts(next, point) {
					d.marks[next], d.cavity = d.stamp, append(d.cavity, next)
				}
			}
			if d.marks[next] == -d.stamp {
				joined := d.cells[c]
				joined.corners[face] = point
				index := d.addFacing(joined, face)
				outer := &d.cells[next].neighbours
				outer[slices.Index(outer[:], c)] = index
			}
		}
	}
	d.sew()
	for _, c := range d.cavity {
		d.marks[c], d.spare = removed, append(d.spare, c)
	}
}
