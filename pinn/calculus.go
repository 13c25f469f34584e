package pinn

import (
	"fmt"
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/region"
)

// Whatever is here works on the variables of space that have been declared so far.

func (p *Problem) space(user string) (variables []expr.Expr) {
	for _, v := range p.stated.Variables {
		if v.Spatial() {
			variables = append(variables, v.Symbol)
		}
	}
	if variables == nil {
		p.fault("%s needs a variable of space", user)
	}
	return variables
}

// Grad returns the derivative of e along each variable of space.
func (p *Problem) Grad(e expr.Expr) (vector []expr.Expr) {
	for _, v := range p.space("a gradient") {
		vector = append(vector, e.D(v))
	}
	return vector
}

// Div returns the divergence of a vector, which has a part for each variable of space.
func (p *Problem) Div(vector ...expr.Expr) expr.Expr {
	space, sum := p.space("a divergence"), expr.Const(0)
	if len(vector) != len(space) {
		p.fault("Div needs a part for each of %d variables of space, not %d", len(space), len(vector))
		return sum
	}
	for i, v := range space {
		sum = sum.Add(vector[i].D(v))
	}
	return sum
}

// Laplacian returns the divergence of the gradient.
func (p *Problem) Laplacian(e expr.Expr) expr.Expr { return p.Div(p.Grad(e)...) }

// Dot returns the scalar product of two vectors. It panics if their lengths differ.
func Dot(a, b []expr.Expr) expr.Expr {
	if len(a) != len(b) {
		panic(fmt.Sprintf("pinn: Dot of vectors with %d and %d parts", len(a), len(b)))
	}
	sum := expr.Const(0)
	for i, part := range a {
		sum = sum.Add(part.Mul(b[i]))
	}
	return sum
}

// Times returns a vector with each part multiplied by k.
func Times(k expr.Expr, vector []expr.Expr) (product []expr.Expr) {
	for _, part := range vector {
		product = append(product, k.Mul(part))
	}
	return product
}

// Outward returns the unit normal, for a term or an integral on the boundary or on a shape's surface.
func (p *Problem) Outward() (vector []expr.Expr) {
	for _, v := range p.space("a normal") {
		vector = append(vector, region.Variable{Symbol: v}.Normal())
	}
	return vector
}

// Normal returns the derivative of e along [Problem.Outward].
func (p *Problem) Normal(e expr.Expr) expr.Expr {
	normal, sum := p.Outward(), expr.Const(0)
	if normal != nil {
		sum = Dot(normal, p.Grad(e))
	}
	return sum
}

// In returns 1 in a shape and on its surface, and 0 elsewhere. Messages call the shape by a name. It has at most three dimensions.
func (p *Problem) In(name string, shape *geometry.Shape) expr.Expr {
	space, size := p.space("a shape"), 0.0
	if len(space) != shape.Dimensions || len(space) > 3 {
		p.fault("inside(%s) needs a shape with as many dimensions as space, and at most three: past that, write an inequality", name)
		return expr.Const(0)
	}
	for _, v := range p.stated.Variables {
		if v.Spatial() {
			size = max(size, math.Abs(v.Low), math.Abs(v.High))
		}
	}
	return expr.Call(region.Indicator{Shape: shape, Name: name, Slack: 1e-15 * size}, space...)
}
