// Package finite tells ordinary numbers from NaN and the infinities.
package finite

import (
	"math"
	"slices"
)

// All reports whether no value is NaN or infinite.
func All(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}
