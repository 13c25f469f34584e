// Command inverse estimates coefficients from noisy readings, and prints the REAct paper's Table IV beside ours.
package main

import "github.com/gopinn/gopinn/experiments/internal/tables"

func main() { tables.Inverse.Main() }
