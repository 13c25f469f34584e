package main

import (
	"math"
	"math/bits"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/torch"
)

// numPy is the stream of numpy.random.default_rng(0), which is PCG64 with XSL-RR output. With the
// peers' own random numbers, the first loss shows that both sides time the same problem. Go's PCG
// has another output function.
type numPy struct{ high, low uint64 }

func newNumPy() *numPy { return &numPy{0x1aa1b5345996452d, 0x09585eb7a69561e3} }

func (r *numPy) random() float64 {
	const timesHigh, timesLow, plusHigh, plusLow = 0x2360ed051fc65da4, 0x4385df649fccf645, 0x418ddadb3af71a82, 0x588133bc447873a9
	high, low := bits.Mul64(r.low, timesLow)
	high += r.high*timesLow + r.low*timesHigh
	low, carry := bits.Add64(low, plusLow, 0)
	r.high, r.low = high+plusHigh+carry, low
	return float64(bits.RotateLeft64(r.high^r.low, -int(r.high>>58))>>11) / (1 << 53)
}

// points returns n points in the unit cube of the variables.
func (r *numPy) points(n int, variables ...expr.Expr) pinn.Points {
	points := pinn.Points{}
	for range n {
		for _, v := range variables {
			points[v] = append(points[v], r.random())
		}
	}
	return points
}

// numPyNetwork returns an MLP with the peers' starting weights, which they store transposed.
func numPyNetwork(c models.Config) (models.Module, error) {
	m, err := models.NewMLP(c)
	if err != nil {
		return nil, err
	}
	r := newNumPy()
	for _, layer := range m.Layers {
		outputs, inputs := layer.Weight.Shape()[0], layer.Weight.Shape()[1]
		values := make([]float64, (inputs+1)*outputs)
		for i := range values {
			values[i] = (2*r.random() - 1) / math.Sqrt(float64(inputs))
		}
		drawn := torch.FromSlice(c.Options, values).Reshape(inputs+1, outputs)
		layer.Weight.Copy(drawn.Narrow(0, 0, inputs).T())
		layer.Bias.Copy(drawn.Select(0, inputs))
	}
	return m, nil
}
