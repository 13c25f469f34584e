// Package problems holds the papers' problems, with their settings, published figures and
// reference solutions.
package problems

import (
	"bytes"
	_ "embed"
	"encoding/json"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
)

// Benchmark is a problem whose solution is known.
type Benchmark struct {
	Name    string
	Problem *pinn.Problem
	Field   expr.Expr     // that is scored
	Paper   pinn.Settings // the paper's settings, but for the activation
	// Test returns the points to score on. Training sees neither them nor Reference.
	Test      func() pinn.Points
	Reference func(pinn.Points) []float64
}

func (b Benchmark) String() string { return b.Name }

// Score measures a solution against the reference, on the test points.
func (b Benchmark) Score(s *pinn.Solution) (pinn.Metrics, error) {
	points := b.Test()
	values, err := s.Eval(b.Field, points)
	if err != nil {
		return pinn.Metrics{}, err
	}
	return pinn.Score(values, b.Reference(points)), nil
}

// cell is one cell of a published table, and the start that its authors' run had.
type cell struct {
	Problem, Act string
	// Skip is how many networks the authors had drawn before this one, from PyTorch's seed 0.
	Skip      int
	Shape     []float64
	Published *pinn.Metrics
}

// The figures are from Table II of the REAct paper, and the starts from its authors' notebooks.
//
//go:embed table2.jsonl
var table2 []byte

func (b Benchmark) cell(a models.Activation) cell {
	for line := range bytes.Lines(table2) {
		var c cell
		if err := json.Unmarshal(line, &c); err != nil {
			panic(err)
		}
		if c.Problem == b.Name && c.Act == a.String() {
			return c
		}
	}
	return cell{}
}

// Published returns the paper's figures for an activation, or nil. They have no MaxError.
func (b Benchmark) Published(a models.Activation) *pinn.Metrics { return b.cell(a).Published }

// Settings returns the paper's settings for an activation, with the authors' starting shape
// parameters. With seed 0 the starting weights are theirs too.
func (b Benchmark) Settings(a models.Activation, seed uint64) pinn.Settings {
	s, c := b.Paper, b.cell(a)
	s.Activation, s.Seed = a, seed
	s.Network = func(config models.Config) (models.Module, error) {
		// ABU's starts are by layer. A deeper network repeats them, and a shallower takes the first.
		if size := a.ShapeSize(); len(c.Shape) > size {
			start := make([]float64, size*len(config.Hidden))
			for i := range start {
				start[i] = c.Shape[i%len(c.Shape)]
			}
			config.Activation = a.Starting(start...)
		} else if len(c.Shape) > 0 {
			config.Activation = a.Starting(c.Shape...)
		}
		for i := 0; seed == 0 && i < c.Skip; i++ {
			if err := discard(config); err != nil {
				return nil, err
			}
		}
		return models.NewMLP(config)
	}
	return s
}

// discard moves the random stream on by one network.
func discard(config models.Config) error {
	m, err := models.NewMLP(config)
	if err != nil {
		return err
	}
	for _, p := range m.Parameters() {
		p.Free()
	}
	return nil
}
