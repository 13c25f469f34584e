// Command variance runs the experiments of the paper on the variance-based loss.
package main

import "github.com/gopinn/gopinn/experiments/internal/tables"

func main() { tables.Variance.Main() }
