package report_test

import (
	"log"
	"math"
	"os"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
)

func Example() {
	setup := report.Setup{Problem: "heat", Act: "sin", Hidden: []int{8, 8}, Optimizer: "adam", Rate: 0.01, Alpha: 1, DType: "float32"}
	good := report.NewRun(setup, &pinn.Solution{Device: pinn.CPU, Steps: 10}, pinn.Metrics{L2: 0.012345, MSE: 2e-7, MAE: 0.001, EVS: 0.9999})
	good.Published, good.AsPaper = &pinn.Metrics{L2: 0.02, MSE: 3e-7, MAE: 0.002, EVS: 1}, true
	bad := report.NewRun(setup, &pinn.Solution{Device: pinn.CPU, Status: pinn.Diverged, Loss: math.NaN()}, pinn.Metrics{L2: math.Inf(1)})
	if err := report.WriteTable(os.Stdout, []report.Run{good, bad}); err != nil {
		log.Fatal(err)
	}
	if err := bad.WriteJSON(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ┌─────────┬─────┬──────────┬─────────┬───────┬──────────┬──────────┬───────┬───────┬────────┬───────┬───────┬─────────┐
	// │ problem │ act │  status  │   L2    │ paper │   MSE    │  paper   │  MAE  │ paper │  EVS   │ paper │ steps │ seconds │
	// ├─────────┼─────┼──────────┼─────────┼───────┼──────────┼──────────┼───────┼───────┼────────┼───────┼───────┼─────────┤
	// │    heat │ sin │       ok │ 0.01235 │  0.02 │ 2.00e-07 │ 3.00e-07 │ 0.001 │ 0.002 │ 0.9999 │     1 │    10 │     0.0 │
	// │    heat │ sin │ diverged │    +Inf │     - │        0 │        - │     0 │     - │      0 │     - │     0 │     0.0 │
	// └─────────┴─────┴──────────┴─────────┴───────┴──────────┴──────────┴───────┴───────┴────────┴───────┴───────┴─────────┘
	// seed 0, hidden 8,8, optimizer adam, lr 0.01, alpha 1, engine fused, device cpu, dtype float32
	// {"problem":"heat","act":"sin","seed":0,"hidden":[8,8],"optimizer":"adam","lr":0.01,"alpha":1,"engine":"fused","device":"cpu","dtype":"float32","iters":0,"seconds":0,"status":"diverged","loss":null,"l2":null,"mse":0,"mae":0,"evs":0,"max_error":0}
}
