package descent

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Multiplier is a factored [LinearSolver] that can also multiply.
type Multiplier interface {
	LinearSolver
	// Times returns how far a step moves the residuals, to first order.
	Times(step []float64) []float64
}

// Conjugate returns the step that best cancels some residuals, by conjugate directions that the factor suggests.
//
// Normal equations square a problem's condition, so a factor alone hardly moves along a soft mode, such as the bending
// of a slender beam, and its small steps look like convergence. So this goes on until those are far below what is
// allowed, which is a size of 1, or until they have long stopped mattering.
func Conjugate(j Multiplier, residuals []float64, size func(step []float64) float64) (total []float64) {
	const negligible, patience, most = 1e-5, 4, 40
	var steps, moves [][]float64
	residuals = slices.Clone(residuals)
	for idle := 0; idle < patience && len(steps) < most; {
		step := j.Step(residuals)
		if total == nil {
			total = make([]float64, len(step))
		}
		if !(size(step) > negligible) {
			break
		}
		move := j.Times(step)
		for i, earlier := range moves {
			overlap := floats.Dot(earlier, move)
			floats.AddScaled(move, -overlap, earlier)
			floats.AddScaled(step, -overlap, steps[i])
		}
		norm := floats.Norm(move, 2)
		if !(norm > 0) {
			break
		}
		floats.Scale(1/norm, move)
		floats.Scale(1/norm, step)
		steps, moves = append(steps, step), append(moves, move)
		length := -floats.Dot(move, residuals)
		floats.AddScaled(total, length, step)
		floats.AddScaled(residuals, length, move)
		if idle++; size(floats.ScaleTo(make([]float64, len(step)), length, step)) > 0.1 {
			idle = 0
		}
	}
	return total
}
