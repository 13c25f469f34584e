package report_test

import (
	"log"
	"math"
	"os"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
)

var setup = report.Setup{Problem: "heat", Act: "sin", Hidden: []int{8, 8}, Optimizer: "adam", Rate: 0.01, Iters: 10, Alpha: 1, Engine: "fused", Device: "auto", DType: "float32"}

func run(status pinn.Status, l2 float64) *report.Run {
	result := report.NewResult(setup, &pinn.Solution{Status: status, Steps: 10, Device: pinn.CPU, Loss: l2})
	result.L2 = report.Number(l2)
	return &report.Run{Setup: setup, Result: result}
}

func Example() {
	table := report.Table{
		Figures: []report.Figure{{Heading: "% error", Key: "l2", Of: func(r report.Run) report.Number { return r.Result.L2 }}},
		Rows: []report.Row{
			{Setup: setup, Runs: []*report.Run{run(pinn.Finished, 0.3), run(pinn.Diverged, math.NaN()), run(pinn.Finished, 2e-7)}, Published: map[string]float64{"l2": 0.02}},
			{Setup: setup, Runs: make([]*report.Run, 3)},
		},
	}
	for _, format := range []report.Format{report.Markdown, report.CSV, report.LaTeX} {
		if err := table.Write(os.Stdout, format); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// | problem | act |      status      |        % error         | paper |
	// |--------:|----:|-----------------:|-----------------------:|------:|
	// |    heat | sin | 2 ok, 1 diverged | 0.15 (2.00e-07 to 0.3) |  0.02 |
	// |    heat | sin |          not run |                not run |     - |
	//
	// With alpha 1, seed 0 to 2, hidden 8,8, optimizer adam, lr 0.01, steps 10, dtype float32, engine fused, device cpu.
	// problem,act,noise,noise mode,form,alpha,gPINN,seed,hidden,optimizer,lr,steps,dtype,engine,device,status,% error,% error least,% error most,% error paper
	// heat,sin,,,,1,,0 to 2,"8,8",adam,0.01,10,float32,fused,cpu,"2 ok, 1 diverged",0.1500001,2e-07,0.3,0.02
	// heat,sin,,,,1,,0 to 2,"8,8",adam,0.01,10,float32,fused,auto,not run,,,,
	// \begin{tabular}{rrrrr}
	// \hline
	// problem & act & status & \% error & paper \\
	// \hline
	// heat & sin & 2 ok, 1 diverged & 0.15 (2.00e-07 to 0.3) & 0.02 \\
	// heat & sin & not run & not run & - \\
	// \hline
	// \end{tabular}
	//
	// With alpha 1, seed 0 to 2, hidden 8,8, optimizer adam, lr 0.01, steps 10, dtype float32, engine fused, device cpu.
}

func ExampleResult_WriteJSON() {
	if err := run(pinn.Diverged, math.Inf(1)).Result.WriteJSON(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"experiment":"","problem":"heat","act":"sin","seed":0,"hidden":[8,8],"optimizer":"adam","lr":0.01,"iters":10,"alpha":1,"engine":"fused","device":"cpu","dtype":"float32","seconds":0,"status":"diverged","loss":null,"l2":null,"mse":0,"mae":0,"evs":0,"max_error":0}
}
