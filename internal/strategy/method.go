package strategy

import (
	"fmt"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/torch"
)

// Method is a way to descend.
type Method int

// The methods. Automatic picks among the next three.
const (
	Automatic Method = iota
	LevenbergMarquardt
	Broyden
	LBFGS
	FirstOrder
	GaussNewton // of the patches
)

var methodNames = map[Method]string{LevenbergMarquardt: "Levenberg-Marquardt", Broyden: "Broyden", LBFGS: "L-BFGS"}

// roundSteps is how many steps make a round. They take about as long with any method.
var roundSteps = map[Method]int{LevenbergMarquardt: 8, Broyden: 250, LBFGS: 500, FirstOrder: 1000}

// room is what a machine has for matrices.
type room struct {
	bytes       float64
	mostWeights float64 // where a Gauss-Newton step loses in time what it saves in steps
}

// roomOn gives matrices a quarter of the machine's or the container's memory.
func roomOn(device torch.Device) room {
	total, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	if device == torch.CPU {
		return room{float64(total / 4), 4000}
	}
	return room{float64(total / 4), gpuWeights(fused.Float64Share())}
}

// gpuWeights returns the most for a GPU with some share of an H100's speed. A step costs their cube.
func gpuWeights(share float64) float64 { return min(max(12_000*math.Cbrt(share), 4000), 12_000) }

// fits reports whether a matrix, its factor and their copies do.
func (r room) fits(rows, columns float64) bool { return 5*8*rows*columns < r.bytes }

// workload is what the choice of a method depends on.
type workload struct {
	weights, residuals float64
	squares            bool // the loss is a sum of squares
	slowJacobian       bool
}

// chooseMethod returns the method that was asked for if it can run, and else the next best, with notes of why.
func chooseMethod(asked Method, w workload, r room) (method Method, notes []string) {
	side := min(w.weights, w.residuals) // of Levenberg-Marquardt's matrix
	cheapStep := side*side*max(w.weights, w.residuals) < 4*r.mostWeights*r.mostWeights*r.mostWeights
	switch method = asked; {
	case asked != Automatic:
	case w.squares && !w.slowJacobian && cheapStep && r.fits(side, w.weights):
		method = LevenbergMarquardt
	case w.weights <= 2*r.mostWeights && r.fits(w.weights, w.weights):
		method = Broyden
	default:
		method = LBFGS
	}
	if method == LevenbergMarquardt && !w.squares {
		method, notes = Broyden, append(notes, replaced(method, Broyden, "the mean+std loss is no sum of squares"))
	}
	if method == LevenbergMarquardt && !r.fits(side, w.weights) || method == Broyden && !r.fits(w.weights, w.weights) {
		method, notes = LBFGS, append(notes, replaced(method, LBFGS, fmt.Sprintf("its matrix for %.0f weights would not fit in memory", w.weights)))
	}
	return method, notes
}

func replaced(method, by Method, because string) string {
	return fmt.Sprintf("%s ran in place of %s, because %s", methodNames[by], methodNames[method], because)
}
