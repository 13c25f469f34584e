package problems

import (
	"context"
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
)

// walls is the network for the distance to the channel's walls. Once frozen it is just data: each
// set of points gets columns for its value and its slopes.
type walls struct {
	x, y   expr.Expr
	inputs []expr.Expr
	// distance is the network's tangent plane at each point. That serves for first derivatives, and
	// no term takes a second.
	distance expr.Expr
	columns  map[expr.Expr]expr.Expr // what each holds, as an expression of the network
}

func newWalls(x, y expr.Expr) walls {
	net, value := expr.Field("distance"), expr.Var("distance")
	w := walls{x, y, []expr.Expr{x.Scale(1 / width), y.Scale(1 / width)}, value, map[expr.Expr]expr.Expr{value: net}}
	for _, v := range []expr.Expr{x, y} {
		slope, here := expr.Var("distance_"+v.Name()), expr.Var("this "+v.Name())
		w.distance = w.distance.Add(slope.Mul(v.Sub(here)))
		w.columns[slope], w.columns[here] = net.D(v), v
	}
	return w
}

// train fits the network, the same for every run, and gives each set of points its columns. The
// distance is rounded off to 4 s (1 - s), s widths from the inner wall: the true one has a ridge
// down the middle, which the velocity's networks would have to undo.
func (w walls) train(ctx context.Context, s pinn.Settings, sets ...pinn.Points) (*pinn.Solution, error) {
	p, target := pinn.New(), expr.Var("target")
	p.Space("x", -2*width, width)
	p.Space("y", -width, 2*width)
	net, inside, edge := p.Field("distance", w.inputs...), channelPoints(2000, 0, w.x, w.y), pinn.Points{}
	for i, x := range inside[w.x] {
		y := inside[w.y][i]
		s, _ := across(x, y)
		inside[target] = append(inside[target], 4*s*(1-s))
		// The nearest point of a wall lies along the line from the channel's centre of curvature.
		stretch := (1 + math.Round(s)) / (1 + s)
		edge[w.x], edge[w.y] = append(edge[w.x], max(x, 0)+stretch*min(x, 0)), append(edge[w.y], min(y, 0)+stretch*max(y, 0))
	}
	p.Equate("distance", net, target).On(inside)
	p.Equate("walls", net, zero).On(edge)

	paper := variance("", p, 20_000)
	paper.Paper.Rate = 3e-4
	settings := paper.Settings(models.Tanh, 0)
	settings.DType, settings.Device, settings.Threads = s.DType, s.Device, s.Threads
	solution, err := pinn.Train(ctx, p, settings)
	if err != nil {
		return nil, err
	}
	for _, points := range sets {
		for column, e := range w.columns {
			values, err := solution.Eval(e, points)
			if err != nil {
				return nil, err
			}
			points[column] = values
		}
	}
	return solution, nil
}
