// Command approx fits the functions of the REAct paper, and prints its Table III beside ours.
package main

import "github.com/gopinn/gopinn/experiments/internal/tables"

func main() { tables.Approx.Main() }
