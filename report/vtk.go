package report

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
)

// Mesh is values on a grid of one to three axes, the last of which varies fastest.
type Mesh struct {
	Counts []int       // along each axis
	Places [][]float64 // each axis's coordinate at each point
	Inside []bool      // a cell is kept if all its corners are
	Names  []string    // with no white space in them
	Values [][]float64
}

// VTK returns the mesh in VTK's legacy format, as lines, quadrilaterals or hexahedra.
func (m Mesh) VTK() []byte {
	numbers, kept := make([]int32, len(m.Inside)), []int{}
	var points []float64
	for i, inside := range m.Inside {
		if !inside {
			continue
		}
		numbers[i], kept = int32(len(kept)), append(kept, i)
		var point [3]float64
		for axis, column := range m.Places {
			point[axis] = column[i]
		}
		points = append(points, point[:]...)
	}
	var cells, types []int32
	for i := range m.Inside {
		if corners := m.corners(i); corners != nil {
			cells, types = append(cells, int32(len(corners))), append(types, [...]int32{1: 3, 2: 9, 3: 12}[len(m.Counts)])
			for _, corner := range corners {
				cells = append(cells, numbers[corner])
			}
		}
	}

	var b bytes.Buffer
	section := func(data any, format string, args ...any) {
		fmt.Fprintf(&b, format+"\n", args...)
		_ = binary.Write(&b, binary.BigEndian, data) // a buffer does not fail
		b.WriteByte('\n')
	}
	section(points, "# vtk DataFile Version 3.0\ngopinn\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS %d double", len(kept))
	section(cells, "CELLS %d %d", len(types), len(cells))
	section(types, "CELL_TYPES %d", len(types))
	fmt.Fprintf(&b, "POINT_DATA %d\nFIELD fields %d\n", len(kept), len(m.Names))
	for i, name := range m.Names {
		values := make([]float64, len(kept))
		for j, point := range kept {
			values[j] = m.Values[i][point]
		}
		section(values, "%s 1 %d double", name, len(kept))
	}
	return b.Bytes()
}

// corners returns those of the cell that starts at a point, or nil if there is none.
func (m Mesh) corners(point int) (corners []int) {
	// Bit a of each is a step along axis a. VTK goes round a face, and then round the one above it.
	for _, steps := range []int{0, 1, 3, 2, 4, 5, 7, 6}[:1<<len(m.Counts)] {
		corner, stride := point, len(m.Inside)
		for axis, count := range m.Counts {
			if stride /= count; point/stride%count == count-1 {
				return nil
			}
			corner += steps >> axis & 1 * stride
		}
		if !m.Inside[corner] {
			return nil
		}
		corners = append(corners, corner)
	}
	return corners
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
