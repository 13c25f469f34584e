// Command noise estimates coefficients under ever more noise, and prints the REAct paper's Table V beside ours.
package main

import "github.com/gopinn/gopinn/experiments/internal/tables"

func main() { tables.Noise.Main() }
