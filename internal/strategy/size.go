package strategy

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/torch"
)

// hiddenOf returns each network's layers, given the width of one with two inputs and one output.
// Networks share the weights that one would have, and those with more to learn get more.
func (r *run) hiddenOf(width int) (hidden [][]int) {
	for _, n := range r.problem.Networks {
		own := float64(width) * math.Pow(float64(len(r.problem.Fields())), 0.2) / math.Sqrt(float64(r.solving()))
		layers := 5 // narrow and deep gains the most digits for each weight
		if n.Guess != nil {
			own, layers = float64(width)*0.6, 2
		}
		if len(n.Inputs) > 2 {
			own *= 1.15
		}
		hidden = append(hidden, slices.Repeat([]int{max(int(math.Round(own)), 6)}, layers))
		if r.Hidden != nil {
			hidden[len(hidden)-1] = r.Hidden
		}
	}
	return hidden
}

// solving returns how many networks stand for fields, and not for unknown functions.
func (r *run) solving() int {
	return max(len(slices.DeleteFunc(slices.Clone(r.problem.Networks), func(n form.Network) bool { return n.Guess != nil })), 1)
}

const firstWidth = 8

func (r *run) firstHidden() [][]int { return r.hiddenOf(firstWidth) }

// mostWeights is where a Gauss-Newton step loses in time what it saves in steps.
func (r *run) mostWeights() float64 {
	if r.Options.Device == torch.CPU {
		return 4000
	}
	return min(max(12_000*math.Cbrt(r.Float64Share), 4000), 12_000)
}

// weightsOf returns about how many weights some networks have.
func (r *run) weightsOf(hidden [][]int) (count int) {
	for i, n := range r.problem.Networks {
		widths := slices.Concat([]int{len(n.Inputs)}, hidden[i], []int{len(n.Fields)})
		for j, width := range widths[1:] {
			count += width * (widths[j] + 1)
		}
	}
	return count
}

// pointsFor returns how many interior points give a few residuals for each weight.
func (s *stage) pointsFor(weights int) int {
	equations := 0
	for _, site := range s.sites {
		if site.Interior() {
			equations += len(site.Residuals)
		}
	}
	each := 4.0
	if len(s.problem.Domain.Variables) == 1 {
		each = 1
	}
	return min(int(each*float64(weights)/math.Pow(float64(max(equations, 1)), 0.7)), 16_384) + 32
}

var methodNames = map[Method]string{LevenbergMarquardt: "Levenberg-Marquardt", Broyden: "Broyden", LBFGS: "L-BFGS"}

// chooseMethod returns the method that was asked for if it can run, and else the next best.
func (r *run) chooseMethod() Method {
	hidden, points := Preview(r.problem, r.Config)
	weights, rows, most, method := float64(r.weightsOf(hidden)), 0.0, r.mostWeights(), r.Method
	for i, site := range r.problem.Sets {
		rows += float64(points[i].Len() * len(site.Residuals))
	}
	side := min(weights, rows) // of Levenberg-Marquardt's matrix
	if method == Automatic {
		switch {
		case r.Loss == loss.Mean && !r.SlowRows() && side*side*max(weights, rows) < 4*most*most*most && r.fits(side, weights):
			method = LevenbergMarquardt
		case weights <= 2*most && r.fits(weights, weights):
			method = Broyden
		default:
			method = LBFGS
		}
	}
	if method == LevenbergMarquardt && r.Loss != loss.Mean {
		method = r.replace(method, Broyden, "the mean+std loss is no sum of squares")
	}
	if method == LevenbergMarquardt && !r.fits(side, weights) || method == Broyden && !r.fits(weights, weights) {
		method = r.replace(method, LBFGS, fmt.Sprintf("its matrix for %.0f weights would not fit in memory", weights))
	}
	return method
}

// fits reports whether there is room for a matrix, its factor and their copies.
func (r *run) fits(rows, columns float64) bool { return 5*8*rows*columns < float64(r.Memory) }

func (r *run) replace(method, by Method, because string) Method {
	r.state.Notes = append(r.state.Notes, fmt.Sprintf("%s ran in place of %s, because %s", methodNames[by], methodNames[method], because))
	return by
}

func (r *run) method() descent.Method {
	return [...]descent.Method{
		LevenbergMarquardt: descent.LevenbergMarquardt, Broyden: descent.Broyden, LBFGS: descent.LBFGS, FirstOrder: descent.FirstOrder(r.Rule, r.Rate),
	}[r.state.Method]
}

// roundSteps returns how many steps make a round. They take about as long with any method.
func (r *run) roundSteps() int {
	return [...]int{LevenbergMarquardt: 8, Broyden: 250, LBFGS: 500, FirstOrder: 1000}[r.state.Method]
}
