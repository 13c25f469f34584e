package pinn

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/form"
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

// Integral returns that of e over space, or over as much of it as lies in all of some regions. Over single points it
// is the sum of the values there. It is still a function of any time and parameters.
func (p *Problem) Integral(e expr.Expr, regions ...Region) expr.Expr {
	return p.integral(e, false, p.space("an integral with no variable"), regions)
}

// Mean returns [Problem.Integral] of e over that of 1.
func (p *Problem) Mean(e expr.Expr, regions ...Region) expr.Expr {
	return p.integral(e, true, p.space("a mean with no variable"), regions)
}

// IntegralAlong is [Problem.Integral] along one variable of any kind, and is a function of all the others.
func (p *Problem) IntegralAlong(variable, e expr.Expr, regions ...Region) expr.Expr {
	return p.integral(e, false, []expr.Expr{variable}, regions)
}

// MeanAlong is the same for [Problem.Mean].
func (p *Problem) MeanAlong(variable, e expr.Expr, regions ...Region) expr.Expr {
	return p.integral(e, true, []expr.Expr{variable}, regions)
}

// integral gives extents that are alike one identity, so that an integral which is written twice is worked out once.
func (p *Problem) integral(e expr.Expr, mean bool, over []expr.Expr, regions []Region) expr.Expr {
	if len(over) == 0 {
		return e
	}
	if !slices.Contains(region.Symbols(p.stated.Variables), over[0]) {
		p.fault("an integral is along a variable of the problem, not %v", over[0])
		return e
	}
	extent := &form.Extent{Mean: mean, Over: over, Shaped: p.shaped}
	for _, r := range regions {
		extent.Parts, extent.Otherwise = append(extent.Parts, r.part), extent.Otherwise || r.otherwise
	}
	for _, known := range p.extents {
		if known.Mean == mean && known.Otherwise == extent.Otherwise && slices.Equal(known.Over, over) && slices.Equal(known.Parts, extent.Parts) {
			return expr.Integral(e, known)
		}
	}
	p.extents = append(p.extents, extent)
	extent.Name = fmt.Sprint(map[bool]string{false: "integral ", true: "mean "}[mean], len(p.extents))
	return expr.Integral(e, extent)
}

// shaped returns the variables of space, if the domain is not their whole box.
func (p *Problem) shaped() []expr.Expr {
	if p.stated.Shape == nil {
		return nil
	}
	return p.space("a shape")
}

// Output names a formula whose value is wanted. Where that is one number, [Best] works until it is known as well as the
// fields are, and does not call the problem solved unless it is known to 1%. See [Solution.Outputs].
func (p *Problem) Output(name string, formula expr.Expr) {
	p.stated.Reports = append(p.stated.Reports, form.Report{Name: name, Formula: formula})
}

// Varies returns the variables that a formula may vary with. It is nil for one that is a single number.
func (p *Problem) Varies(formula expr.Expr) ([]expr.Expr, error) {
	system, err := p.outline()
	if err != nil {
		return nil, err
	}
	lowered, err := p.stated.Substitute(formula)
	if variables := system.Varies(lowered); len(variables) > 0 {
		return variables, err
	}
	return nil, err
}
