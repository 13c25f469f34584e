package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// times is the milliseconds that a step takes, by workload and peer.
type times struct {
	workloads []string
	ms        map[[2]string]float64
}

const fused, autograd = "gopinn-fused", "gopinn-autograd"

// Times reads what bench -papers printed.
func (page) Times() (times, error) {
	t := times{ms: map[[2]string]float64{}}
	content, err := os.ReadFile(filepath.Join(string(store), "step-times.jsonl"))
	for line := range bytes.Lines(content) {
		var r struct {
			Workload, Peer string
			Ms             float64
		}
		if err := json.Unmarshal(line, &r); err != nil {
			return t, err
		}
		if t.ms[[2]string{r.Workload, r.Peer}] = r.Ms; r.Peer == fused {
			t.workloads = append(t.workloads, r.Workload)
		}
	}
	return t, err
}

// cost returns the time of a variant, such as "variance burgers std", over that of its plain workload.
func (t times) cost(workload, peer string) float64 {
	plain := strings.Join(strings.Fields(workload)[:2], " ")
	return t.ms[[2]string{workload, peer}] / t.ms[[2]string{plain, peer}]
}

// Rows returns a row of a table for each workload.
func (t times) Rows() (rows []string) {
	for _, w := range t.workloads {
		fast, slow, costs := t.ms[[2]string{w, fused}], t.ms[[2]string{w, autograd}], " | "
		if len(strings.Fields(w)) > 2 {
			costs = fmt.Sprintf("%.2f | %.2f", t.cost(w, fused), t.cost(w, autograd))
		}
		rows = append(rows, fmt.Sprintf("| %s | %.3g | %.3g | %.1f | %s |", w, fast, slow, slow/fast, costs))
	}
	return rows
}

// Costs judges the claim that a variant's step costs from low to high times a plain one's, on the
// engine that works as the paper's framework does.
func (t times) Costs(workload string, low, high float64) string {
	cost, word := t.cost(workload, autograd), "does not hold"
	if cost >= low && cost <= high {
		word = "holds"
	}
	return fmt.Sprintf("%s | %.2f times on autograd, and %.2f fused", word, cost, t.cost(workload, fused))
}
