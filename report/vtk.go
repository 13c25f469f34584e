package report

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// Mesh is values on a grid of one to three axes, the last of which varies fastest.
type Mesh struct {
	Counts []int       // along each axis
	Places [][]float64 // each axis's coordinate at each point
	Inside []bool      // a cell is kept if all its corners are
	Names  []string
	Values [][]float64
}

// VTK returns the mesh in VTK's legacy format, as lines, quadrilaterals or hexahedra.
func (m Mesh) VTK() []byte {
	numbers, kept := make([]uint32, len(m.Inside)), make([]int, 0, len(m.Inside))
	for i, inside := range m.Inside {
		if inside {
			numbers[i], kept = uint32(len(kept)), append(kept, i)
		}
	}
	offsets := m.cornerOffsets()
	cells := m.cells(offsets)

	b := make([]byte, 0, 8*len(kept)*(3+len(m.Names))+4*len(cells)*(2+len(offsets))+1024)
	b = fmt.Appendf(b, "# vtk DataFile Version 3.0\ngopinn\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS %d double\n", len(kept))
	for _, i := range kept {
		for _, column := range m.Places {
			b = appendDouble(b, column[i])
		}
		for range 3 - len(m.Places) {
			b = appendDouble(b, 0)
		}
	}
	b = fmt.Appendf(b, "\nCELLS %d %d\n", len(cells), len(cells)*(1+len(offsets)))
	for _, first := range cells {
		b = binary.BigEndian.AppendUint32(b, uint32(len(offsets)))
		for _, offset := range offsets {
			b = binary.BigEndian.AppendUint32(b, numbers[first+offset])
		}
	}
	b = fmt.Appendf(b, "\nCELL_TYPES %d\n", len(cells))
	for range cells {
		b = binary.BigEndian.AppendUint32(b, [...]uint32{1: 3, 2: 9, 3: 12}[len(m.Counts)])
	}
	b = fmt.Appendf(b, "\nPOINT_DATA %d\nFIELD fields %d\n", len(kept), len(m.Names))
	for k, name := range m.Names {
		b = fmt.Appendf(b, "%s 1 %d double\n", arrayName(name), len(kept))
		for _, i := range kept {
			b = appendDouble(b, m.Values[k][i])
		}
		b = append(b, '\n')
	}
	return b
}

func appendDouble(b []byte, x float64) []byte {
	return binary.BigEndian.AppendUint64(b, math.Float64bits(x))
}

// arrayName escapes what would end a name, as VTK does.
func arrayName(name string) (escaped []byte) {
	for _, c := range []byte(name) {
		if c <= ' ' || c == '%' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return escaped
}

// cornerOffsets returns how far each corner of a cell is from its first, among the points.
func (m Mesh) cornerOffsets() (offsets []int) {
	// Bit a of each is a step along axis a. VTK goes round a face, and then round the one above it.
	for _, steps := range []int{0, 1, 3, 2, 4, 5, 7, 6}[:1<<len(m.Counts)] {
		offset, stride := 0, len(m.Inside)
		for axis, count := range m.Counts {
			stride /= count
			offset += steps >> axis & 1 * stride
		}
		offsets = append(offsets, offset)
	}
	return offsets
}

// cells returns the first corner of each that is kept.
func (m Mesh) cells(offsets []int) []int {
	firsts := []int{0}
	for _, count := range m.Counts {
		longer := make([]int, 0, len(firsts)*count)
		for _, first := range firsts {
			for i := range count - 1 {
				longer = append(longer, first*count+i)
			}
		}
		firsts = longer
	}
	return slices.DeleteFunc(firsts, func(first int) bool {
		return slices.ContainsFunc(offsets, func(offset int) bool { return !m.Inside[first+offset] })
	})
}

// Frame is a mesh's file, and its time.
type Frame struct {
	Name string  `json:"name"`
	Time float64 `json:"time"`
}

// Series is some frames. Without one, ParaView takes their numbers for their times.
type Series []Frame

// JSON returns the content of a .vtk.series file.
func (s Series) JSON() []byte {
	text, _ := json.MarshalIndent(map[string]any{"file-series-version": "1.0", "files": s}, "", "  ") // the times are finite
	return append(text, '\n')
}
