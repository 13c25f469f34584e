package sparse

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// team holds a token for each core that is free to help.
type team chan struct{}

func newTeam(threads int) team {
	t := make(team, max(threads, 1))
	for range threads - 1 {
		t <- struct{}{}
	}
	return t
}

// each does some jobs, and shares them with any core that is free if they are worth it. A core that waits is free.
func (t team) each(jobs int, worthIt bool, do func(i int)) {
	var helpers sync.WaitGroup
	helped := false
	for i := range jobs {
		if worthIt && i < jobs-1 {
			select {
			case <-t:
				helped = true
				helpers.Go(func() {
					do(i)
					t <- struct{}{}
				})
				continue
			default:
			}
		}
		do(i)
	}
	if helped {
		t <- struct{}{}
		helpers.Wait()
		<-t
	}
}

// Rows is the Jacobian of a least-squares problem. Its methods are called for several blocks at once.
type Rows interface {
	// Normal adds J'J of the rows that have one block alone to a matrix. Only its upper triangle is read.
	Normal(block int, to Matrix)
	// Link writes a link's rows, as far as they are in the block on one side of it, into a matrix of zeros.
	Link(link, side int, to Matrix)
}

// Factor is J'J, ready to solve with. It lasts until its arena has another.
type Factor struct {
	plan  *Plan
	team  team
	arena *Arena
}

// Factor adds some share of each block's diagonal to it. It fails only if the context ends.
func (p *Plan) Factor(ctx context.Context, rows Rows, damping float64, threads int, arena *Arena) (*Factor, error) {
	clear(arena.used)
	f := &Factor{p, newTeam(threads), arena}
	f.eliminate(ctx, p.root, rows, damping)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *front) factor() Matrix {
	return Matrix{Rows: f.own, Cols: f.size, Stride: f.size, Data: f.upper}
}

// eliminate factors a front and all below it, and returns what that leaves on its border.
func (f *Factor) eliminate(ctx context.Context, at *front, rows Rows, damping float64) (rest Matrix) {
	var left [2]Matrix
	f.team.each(len(at.halves), at.work > 1e6, func(i int) { left[i] = f.eliminate(ctx, at.halves[i], rows, damping) })
	if ctx.Err() != nil {
		return rest
	}
	room := f.arena.keep((at.own + 1) * at.size)
	clear(room)
	at.vector, at.upper = room[:at.size], room[at.size:]
	upper, rest := at.factor(), f.arena.Matrix(at.size-at.own, at.size-at.own)
	if at.halves == nil {
		f.assemble(at, rows, damping, upper, rest)
	}
	for h, half := range at.halves {
		for i, place := range half.inParent {
			from, places := Row(left[h], i)[i:], half.inParent[i:]
			to, shift := upper, 0
			if place >= at.own {
				to, shift = rest, at.own
			}
			row := Row(to, place-shift)
			for j, x := range from {
				row[places[j]-shift] += x
			}
		}
		f.arena.Free(left[h])
	}
	f.team.cholesky(upper, diagonal(upper))
	f.team.subtractGram(rest, Part(upper, 0, at.own, at.own, rest.Cols))
	return rest
}

// assemble writes the front of a block and its links' own unknowns.
func (f *Factor) assemble(at *front, rows Rows, damping float64, upper, rest Matrix) {
	normal, links, first := Part(upper, 0, 0, at.own, at.own), f.arena.Matrix(rest.Rows, at.own), 0
	defer f.arena.Free(links)
	rows.Normal(at.block, normal)
	for _, l := range at.border {
		link := f.plan.links[l]
		side := map[bool]int{true: 1}[link.Blocks[1] == at.block]
		own := Part(links, first, 0, link.Rows, at.own)
		rows.Link(l, side, own)
		if side == 0 {
			floats.Scale(-1, own.Data[:link.Rows*at.own])
		}
		first += link.Rows
	}
	AddProduct(normal, 2, links, links)
	for i := range links.Rows {
		Row(rest, i)[i] = 2
		for j, x := range Row(links, i) {
			upper.Data[j*upper.Stride+at.own+i] = 2 * x
		}
	}
	for i := range at.own {
		Row(upper, i)[i] *= 1 + damping
	}
}

// Solve multiplies a vector, with each block's part in turn, by the inverse of the damped J'J.
func (f *Factor) Solve(x []float64) {
	f.forward(f.plan.root, x)
	f.backward(f.plan.root, x)
}

// worthSharing is the work of a factorisation whose solve takes long beside the start of a goroutine.
const worthSharing = 2e7

func (f *Factor) forward(at *front, x []float64) {
	if clear(at.vector); at.halves == nil {
		copy(at.vector, x[at.block*at.own:][:at.own])
	}
	f.team.each(len(at.halves), at.work > worthSharing, func(i int) { f.forward(at.halves[i], x) })
	for _, half := range at.halves {
		for i, place := range half.inParent {
			at.vector[place] += half.vector[half.own+i]
		}
	}
	SolveTransposed(at.factor(), at.vector)
}

func (f *Factor) backward(at *front, x []float64) {
	if Solve(at.factor(), at.vector); at.halves == nil {
		copy(x[at.block*at.own:], at.vector[:at.own])
	}
	f.team.each(len(at.halves), at.work > worthSharing, func(h int) {
		half := at.halves[h]
		for i, place := range half.inParent {
			half.vector[half.own+i] = at.vector[place]
		}
		f.backward(half, x)
	})
}
