package pinn

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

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
