package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"strconv"
	"sync"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/torch"
)

// historyLength is about how many times a run is looked at.
const historyLength = 100

// train does one run, and keeps it unless it was interrupted. One that stopped early is still a result.
func (s *Sweep) train(ctx context.Context, setup report.Setup) (*report.Run, error) {
	b, run, weights := s.benchmark(setup), &report.Run{Setup: setup, Commit: cli.Commit()}, map[string]torch.Tensor{}
	made, err := settings(b, setup)
	if err != nil {
		return nil, err
	}
	made.Threads = s.threads
	if b.Prepare != nil {
		frozen, err := b.Prepare(ctx, made)
		if err != nil {
			return nil, err
		}
		weights = frozen.Parameters()
	}
	scorer := sync.OnceValue(b.Scorer)
	var moments []*pinn.Solution
	if s.store != "" && setup.Recipe == best {
		// These solutions stay as they are, so scoring can wait, and takes none of the budget.
		made.ObserveEvery, made.Observe = 1, func(now *pinn.Solution) error {
			if len(moments) == 0 || now.Elapsed > moments[len(moments)-1].Elapsed*9/8 {
				moments = append(moments, now)
			}
			return nil
		}
	} else if s.store != "" {
		made.ObserveEvery = max(setup.Iters/historyLength, 1)
		made.Observe = func(now *pinn.Solution) error { return s.observe(&run.History, b, scorer, now) }
	}

	bar := report.NewBar(os.Stderr, label(setup))
	made.Progress = bar.Update
	solution, err := pinn.Train(ctx, b.Problem, made)
	if bar.Close(); solution == nil || solution.Status == pinn.Failed {
		return nil, err
	}
	for _, note := range solution.Notes {
		fmt.Fprintf(os.Stderr, "%s: %s\n", label(setup), note)
	}
	if solution.Status == pinn.Diverged || errors.As(err, new(*pinn.UnsolvedError)) {
		fmt.Fprintf(os.Stderr, "%s: %v\n", label(setup), err)
	}

	values, metrics, err := scorer().Score(solution, len(b.Outputs))
	if err != nil {
		return nil, err
	}
	if run.Result = result(setup, b, solution, metrics); s.store == "" || solution.Status == pinn.Interrupted {
		return run, nil
	}
	for i := 0; setup.Recipe == best && i <= len(moments); i++ {
		if err := s.observe(&run.History, b, scorer, append(moments, solution)[i]); err != nil {
			return nil, err
		}
	}
	maps.Copy(weights, solution.Parameters())
	files := map[string][]byte{}
	files["weights.safetensors"], err = report.Safetensors(weights)
	for i := 0; i < min(s.FollowErrors, len(values)) && err == nil; i++ {
		files[b.Outputs[i].Name+".png"], err = picture(b, scorer(), i, values[i])
	}
	if err == nil {
		err = s.store.Save(*run, files)
	}
	return run, err
}

func estimate(b problems.Benchmark, s *pinn.Solution) (value float64, ok bool) {
	if b.Unknown == (expr.Expr{}) {
		return 0, false
	}
	return s.Estimate(b.Unknown), true
}

func result(setup report.Setup, b problems.Benchmark, solution *pinn.Solution, metrics []pinn.Metrics) report.Result {
	r := report.NewResult(setup, solution)
	if r.Metrics = report.NewMetrics(metrics[0]); len(metrics) > 1 {
		r.Fields = map[string]report.Metrics{}
		for i, o := range b.Outputs {
			r.Fields[o.Name] = report.NewMetrics(metrics[i])
		}
	}
	if value, ok := estimate(b, solution); ok {
		r.Estimate, r.PercentError = new(report.Number(value)), new(report.Number(100*math.Abs(value/b.Truth-1)))
	}
	return r
}

// observe adds to a history. It is for plots, so five digits are enough.
func (s *Sweep) observe(h *report.History, b problems.Benchmark, scorer func() *problems.Scorer, now *pinn.Solution) error {
	short := func(x float64) report.Number {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 4, 64), 64)
		return report.Number(rounded)
	}
	h.Steps, h.Loss = append(h.Steps, now.Steps), append(h.Loss, short(now.Loss))
	if value, ok := estimate(b, now); ok {
		h.Estimate = append(h.Estimate, short(value))
	}
	if now.Method != pinn.AnyMethod {
		_, metrics, err := scorer().Score(now, 1)
		if err != nil {
			return err
		}
		h.Seconds, h.L2 = append(h.Seconds, short(now.Elapsed.Seconds())), append(h.L2, short(metrics[0].L2))
	}
	if s.FollowErrors == 0 {
		return nil
	}
	if h.Errors == nil {
		h.Errors = map[string][]report.Number{}
	}
	_, metrics, err := scorer().Score(now, s.FollowErrors)
	for i, m := range metrics {
		name := b.Outputs[i].Name
		h.Errors[name] = append(h.Errors[name], short(math.Sqrt(m.MSE)))
	}
	return err
}
