// Command forward trains the forward problems of the REAct paper, and prints its Table II beside ours.
package main

import "github.com/gopinn/gopinn/experiments/internal/tables"

func main() { tables.Forward.Main() }
