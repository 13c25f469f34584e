package pinn

import (
	"fmt"
	"math"
	"strings"

	"github.com/gopinn/gopinn/internal/strategy"
)

// UnsolvedError says why the networks that training found cannot be trusted.
type UnsolvedError struct{ Reasons []string }

func (e *UnsolvedError) Error() string {
	return "the problem is not solved: " + strings.Join(e.Reasons, "; ")
}

// verdict returns an [*UnsolvedError] unless the solution is sound. What may or may not be gets a note.
func (s *Solution) verdict(rough error) error {
	var reasons []string
	if rough != nil {
		reasons = append(reasons, rough.Error())
	}
	if low, high := s.result.Covered(); !math.IsInf(s.from, 0) || !math.IsInf(s.to, 0) {
		reasons = append(reasons, fmt.Sprintf("training has covered only %v from %.4g to %.4g", s.along, low, high))
	}
	if s.result.Collapsed {
		reasons = append(reasons, "the fields have collapsed to zero, which meets every term: add a condition that rules that out")
	}
	fits, worst := true, 0.0
	for i, t := range s.Terms {
		switch term := s.system.Stated.Terms[i]; {
		case term.Weight == 0 || !s.result.Judged:
		case term.Measured && term.Sigma > 0 && t.Loss > 25*term.Sigma*term.Sigma:
			reasons = append(reasons, fmt.Sprintf("%q is off by %.2g times its sigma", t.Name, math.Sqrt(t.Loss)/term.Sigma))
		case term.Measured && term.Sigma == 0 && t.Misfit > strategy.Unsolved:
			fits = false
			s.Notes = append(s.Notes, fmt.Sprintf("%q is off by %.2g on average: unless its noise is that large, the equations or the fit are wrong", t.Name, math.Sqrt(t.Loss)))
		case term.Measured:
		case t.Misfit <= strategy.Unsolved:
			worst = max(worst, t.Misfit)
		default:
			reasons = append(reasons, fmt.Sprintf("the residual of %q stays large, with a misfit of %.2g", t.Name, t.Misfit))
		}
	}
	if _, misfit := s.result.Term(-1); misfit > strategy.Unsolved {
		reasons = append(reasons, fmt.Sprintf("the windows do not join up, with a misfit of %.2g", misfit))
	}
	if !s.result.Judged {
		reasons = append(reasons, "the time ran out before the kernels were compiled")
	}
	s.judgeEstimates(fits && reasons == nil, worst < 1e-3)
	if reasons == nil {
		return nil
	}
	s.Status = Unsolved
	return &UnsolvedError{reasons}
}

// judgeEstimates sets the standard errors. That the readings cannot determine an unknown is said only of a good
// fit: far from one, a badly started unknown has no effect either.
func (s *Solution) judgeEstimates(good, accurate bool) {
	for i, u := range s.result.Errors {
		switch unknown := s.system.Stated.Unknowns[i]; {
		case !u.Flat && !u.Wide:
			s.stdErrs = append(s.stdErrs, u.StdErr)
		case good && (u.Flat || accurate):
			s.stdErrs = append(s.stdErrs, math.Inf(1))
		default:
			s.stdErrs = append(s.stdErrs, math.NaN())
			s.Notes = append(s.Notes, fmt.Sprintf("%v has no standard error, since the fit has not settled: train for longer, or start it nearer its value", unknown))
		}
	}
}
