// Command forward trains the forward problems of the REAct paper, and prints its Table II beside ours.
package main

import (
	"github.com/gopinn/gopinn/experiments/internal/sweep"
	"github.com/gopinn/gopinn/problems"
)

func main() {
	sweep.Main("forward", "Trains the forward problems of the REAct paper (Table II).", problems.Forward())
}
