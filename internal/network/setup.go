package network

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Setup is what all the windows of one training share.
type Setup struct {
	System     *form.System
	March      form.March
	Hidden     []int // if the user has chosen the widths
	Activation models.Activation
	Loss       loss.Loss
	Seed       uint64
	Machine    Machine
	Gram       descent.Gram
}

// Machine is where networks run.
type Machine struct {
	Options  torch.Options
	Threads  int
	Autograd bool
}

// The streams of random numbers.
const (
	surveyStream = iota
	weightStream
	heldOutStream
	roundStream
)

// random returns numbers that depend on nothing but their purpose, so that a resumed run draws the same.
func (s *Setup) random(window, stream, number int) *rand.Rand {
	var key [32]byte
	for i, x := range []uint64{s.Seed, uint64(window), uint64(stream), uint64(number)} {
		binary.LittleEndian.PutUint64(key[8*i:], x)
	}
	return rand.New(rand.NewChaCha8(key))
}

// FirstWidth is the one that networks start with.
const FirstWidth = 8

// Layers returns the widths of each network's, given that for one with two inputs and one output.
// Networks share the weights that one would have, and those with more to learn get more.
func (s *Setup) Layers(width int) (hidden [][]int) {
	solving := max(len(slices.DeleteFunc(slices.Clone(s.System.Networks), func(n form.Network) bool { return n.Guess != nil })), 1)
	for _, n := range s.System.Networks {
		own := float64(width) * math.Pow(float64(len(s.System.Fields())), 0.2) / math.Sqrt(float64(solving))
		depth := 5 // narrow and deep gains the most digits for each weight
		if n.Guess != nil {
			own, depth = float64(width)*0.6, 2
		}
		if len(n.Inputs) > 2 {
			own *= 1.15
		}
		layers := slices.Repeat([]int{max(int(math.Round(own)), 6)}, depth)
		if s.Hidden != nil {
			layers = s.Hidden
		}
		hidden = append(hidden, layers)
	}
	return hidden
}

// Weights returns about how many some networks have.
func (s *Setup) Weights(hidden [][]int) (count int) {
	for i, n := range s.System.Networks {
		widths := slices.Concat([]int{len(n.Inputs)}, hidden[i], []int{len(n.Fields)})
		for j, width := range widths[1:] {
			count += width * (widths[j] + 1)
		}
	}
	return count
}

// usualPoints returns how many interior points give a few residuals for each weight.
func (s *Setup) usualPoints(sets []form.Set, hidden [][]int) int {
	equations, perWeight := 0, 4.0
	for _, set := range sets {
		if set.Interior() {
			equations += len(set.Residuals)
		}
	}
	if len(s.System.Domain.Variables) == 1 {
		perWeight = 1
	}
	return min(int(perWeight*float64(s.Weights(hidden))/math.Pow(float64(max(equations, 1)), 0.7)), 16_384) + 32
}

// count returns how many points a set with a region trains on.
func (s *Setup) count(set form.Set, interior int) int {
	if set.Count > 0 || set.Interior() {
		return cmp.Or(set.Count, interior)
	}
	// A face has its points several times closer together than the interior has.
	along := math.Pow(float64(interior), float64(set.Region.Dimensions())/float64(len(s.System.Domain.Variables)))
	return min(int(2*along*math.Sqrt(float64(set.Region.Sides()))), interior/2) + 8*set.Region.Sides()
}

// Preview returns points for each set, like those that training starts on.
func (s *Setup) Preview() (points []expr.Points) {
	interior := s.usualPoints(s.System.Sets, s.Layers(FirstWidth))
	for i, set := range s.System.Sets {
		if set.Region != nil {
			set.Points = set.Region.Draw(s.count(set, interior), s.random(0, surveyStream, i))
		}
		points = append(points, set.Points)
	}
	return points
}
