package mesh_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/geometry/mesh"
)

func FuzzGmsh(f *testing.F) {
	for _, name := range []string{"plate-41", "plate-22", "plate-41-binary", "plate-22-binary", "plate-partitioned-41", "cells-41"} {
		f.Add(sample(name))
	}
	f.Add(gmsh2(squares, "1 1 1 2", "1 2 2 3", "8 1 3 1 4", "1 0 5 6", "1 0 6 7", "1 0 7 5"))
	f.Add(gmsh2(squares, "7 1 1 2 3 4 9", "3 2 1 2 3 4"))
	f.Fuzz(isRefusedOrSound)
}

func FuzzSTL(f *testing.F) {
	f.Add(binarySTL("solid", slices.Concat(cube(0, 3), cube(1, 2))))
	f.Add([]byte(textSTL("a", cube(0, 1)[:2]) + textSTL("b", cube(0, 1)[2:])))
	f.Add([]byte(textSTL("flat", cube(0, 1)[8:10])))
	f.Fuzz(isRefusedOrSound)
}

func isRefusedOrSound(t *testing.T, content []byte) {
	m, err := mesh.Parse("part", content)
	if err != nil {
		if placed, ok := errors.AsType[*mesh.Error](err); !ok || placed.Line < 1 {
			t.Fatalf("%v has no place", err)
		}
		return
	}
	low, high := m.Bounds()
	check := func(shape *geometry.Shape, err error) {
		for i := 0; err == nil && i < len(shape.Surfaces); i++ {
			s, p, normal := shape.Surfaces[i], make([]float64, shape.Dimensions), make([]float64, shape.Dimensions)
			s.Point(p, []float64{0.3, 0.6})
			distance, magnitude := s.Near(normal, p), max(floats.Norm(low, 2), floats.Norm(high, 2))
			if sound := s.Area > 0 && distance <= 1e-9*magnitude && math.Abs(floats.Norm(normal, 2)-1) < 1e-9; !sound {
				t.Fatalf("a surface of area %v has %v at %v, with the normal %v", s.Area, p, distance, normal)
			}
			shape.Contains(p)
			shape.Crossings(p, i%len(p), math.Inf(-1), math.Inf(1), func(float64, []float64) {})
		}
	}
	check(m.Shape())
	for _, name := range m.Groups() {
		check(m.Group(name))
	}
}
