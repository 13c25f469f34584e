package pinn

import (
	"errors"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Inspection is a problem as the recipe [Best] would begin to train it.
type Inspection struct {
	Terms    []TermPoints // in the order of their declaration
	Model    Model        // that it would start with
	Hidden   [][]int      // of each network
	Warnings []string

	system *form.System
}

// TermPoints is a term, and points like those that it would start on.
type TermPoints struct {
	Term     *Term
	Name     string
	Points   Points
	Interior bool // whether they fill a part of the domain
}

// Inspect checks a problem and trains nothing. It returns all the faults that it finds, with a
// [*TermError] for each that is in one term.
func (p *Problem) Inspect(s Settings) (*Inspection, error) {
	s.Recipe = Best
	inspection, err := p.inspect(s)
	if err != nil {
		return nil, err
	}
	return inspection, checkSmooth(inspection.system, s.withDefaults().Activation)
}

func (p *Problem) inspect(s Settings) (*Inspection, error) {
	system, err := p.lower()
	if err == nil && system.Integrals() != nil && !s.usesPatches(system) {
		system, err = p.forNetwork().lower()
	}
	if err := errors.Join(err, s.Check()); err != nil {
		return nil, err
	}
	setup := s.setup(system)
	hidden, points := setup.Layers(network.FirstWidth), setup.Preview()
	inspection := &Inspection{Terms: make([]TermPoints, len(p.terms)), Hidden: hidden, Warnings: system.Warnings(), system: system}
	inspection.Model = map[bool]Model{true: Patches, false: Network}[s.usesPatches(system)]
	var faults form.Faults
	for i, set := range system.Sets {
		for _, r := range set.Residuals {
			if inspection.Terms[r.ID].Term == nil { // a pass may have added to a term
				inspection.Terms[r.ID] = TermPoints{p.terms[r.ID], r.Name, points[i], set.Interior()}
			}
			err := system.CheckResidual(r, points[i])
			if r.Redraw != nil {
				err = errors.New("Redraw needs the plain recipe")
			}
			if err != nil {
				faults = append(faults, form.Fault{Term: r.Term, Err: err})
			}
		}
	}
	if len(system.Weighted().Sets) == 0 {
		faults = append(faults, form.Fault{Err: errors.New("every term has a weight of 0, so there is nothing to solve")})
	}
	switch unsuited, needed := patch.Unsuited(system.Weighted()), system.Weighted().NeedsPatches(); {
	case needed != nil && unsuited != nil:
		faults = append(faults, form.Fault{Err: fmt.Errorf("neither model can solve this: it needs patches, as %v, but it is beyond them, as %v", needed.Error(), unsuited.Error())})
	case needed != nil && !s.usesPatches(system):
		faults = append(faults, form.Fault{Err: fmt.Errorf("a network cannot take this problem, because %w: leave out the settings that only a network has", needed)})
	case s.Model == Patches && unsuited != nil:
		faults = append(faults, form.Fault{Err: fmt.Errorf("patches cannot take this problem, because %w: choose the network", unsuited)})
	}
	if faults == nil {
		faults = system.CheckConditions()
	}
	if faults != nil {
		return nil, p.failure(faults)
	}
	return inspection, nil
}

// checkSmooth refuses an activation with a corner under a second derivative, which misses the corner.
// A straight network then seems to meet the equation.
func checkSmooth(p *form.System, activation models.Activation) error {
	const h = 1e-6
	var bend float64
	err := torch.Try(func() error {
		o := torch.Options{DType: torch.Float64}
		module, err := activation.Module(3, o)
		if err == nil {
			f := module.Forward(torch.FromSlice(o, []float64{-h, 0, h})).Values()
			bend = math.Abs(f[0]-2*f[1]+f[2]) / h
		}
		return err
	})
	if smooth := err != nil || bend < 1e-3; smooth {
		return nil
	}
	for _, site := range p.Weighted().Sets {
		for _, t := range site.Residuals {
			for _, symbol := range form.Derivatives(t.Lowered) {
				if _, by := symbol.Derivative(); len(by) > 1 {
					return fmt.Errorf("%v has a corner, so it has no second derivative for %v in %q: use a smooth activation such as react or tanh", activation, symbol, t.Name)
				}
			}
		}
	}
	return nil
}
