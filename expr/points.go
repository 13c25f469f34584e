package expr

// Points holds each variable's value at each point: Points{x: xs, t: ts}.
type Points map[Expr][]float64

// Len returns the number of points.
func (p Points) Len() int {
	for _, column := range p {
		return len(column)
	}
	return 0
}

// Pick returns the points at some indices.
func (p Points) Pick(indices []int) Points {
	picked := Points{}
	for v, column := range p {
		values := make([]float64, len(indices))
		for i, index := range indices {
			values[i] = column[index]
		}
		picked[v] = values
	}
	return picked
}
