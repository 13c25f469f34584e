package problems

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"maps"
	"sync"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
)

// cell is one cell of a published table, and the start that its authors' run had.
type cell struct {
	Table, Problem, Act string
	Noise               float64
	// Skip is how many networks the authors had drawn before this one, from PyTorch's seed 0.
	Skip      int
	Shape     []float64
	Published map[string]float64
}

// The figures are from Tables II to V of the REAct paper, and the starts from its authors' notebooks.
//
//go:embed react.jsonl
var reactCells []byte

var cells = sync.OnceValue(func() (cells []cell) {
	for line := range bytes.Lines(reactCells) {
		var c cell
		if err := json.Unmarshal(line, &c); err != nil {
			panic(err)
		}
		cells = append(cells, c)
	}
	return cells
})

// cell returns the published cell for an activation, or the zero cell if there is none.
func (b Benchmark) cell(a models.Activation) cell {
	for _, c := range cells() {
		if c.Table == b.Table && c.Problem == b.Name && c.Act == a.String() && c.Noise == b.noise {
			return c
		}
	}
	return cell{}
}

// Published returns the paper's figures for an activation, or nil. Their names are l2, mse, mae,
// evs, estimate and percent_error.
func (b Benchmark) Published(a models.Activation) map[string]float64 {
	return maps.Clone(b.cell(a).Published)
}

// Settings returns the paper's settings for an activation, with the authors' starting shape
// parameters where those are known. With seed 0 the starting weights are theirs too.
func (b Benchmark) Settings(a models.Activation, seed uint64) pinn.Settings {
	s, c := b.Paper, b.cell(a)
	s.Activation, s.Seed = a, seed
	s.Network = func(config models.Config) (models.Module, error) {
		config.Layer = b.layer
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
