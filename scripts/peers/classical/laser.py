"""A laser spot on a plate, by cubic elements that shrink towards the spot, and mildly towards the corners."""

import numpy as np
import skfem
from scoring import Array, Columns, run
from triangles import graded, probes, solve_dirichlet, stiffness

SIDE, CONDUCTANCE, EDGE_TEMPERATURE = 0.1, 200 * 0.0016, 25.0
SPOT_X, SPOT_Y, SPOT_RADIUS, POWER, LAMP = 0.03, 0.06, 1e-4, 5, 1000
CELLS_ACROSS = [1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 26]


def heating(x: Array, y: Array) -> Array:
    distance_squared = (x - SPOT_X) ** 2 + (y - SPOT_Y) ** 2
    return LAMP + 2 * POWER / (np.pi * SPOT_RADIUS**2) * np.exp(-2 * distance_squared / SPOT_RADIUS**2)


def solve(cells: int, points: Array) -> Columns:
    def size_at(x: Array, y: Array) -> Array:
        from_spot = np.hypot(np.hypot(x - SPOT_X, y - SPOT_Y), SPOT_RADIUS)
        from_corner = np.hypot(np.minimum(x, SIDE - x), np.minimum(y, SIDE - y))
        return np.minimum(4 * from_spot, 3 * np.sqrt(SIDE * from_corner)) / cells

    axis = np.linspace(0, SIDE, cells + 1)
    basis = skfem.Basis(graded(skfem.MeshTri.init_tensor(axis, axis), size_at), skfem.ElementTriP3(), intorder=10)
    load = skfem.LinearForm(lambda v, w: w.q * v).assemble(basis, q=heating(*basis.global_coordinates()))
    temperature = solve_dirichlet(basis, CONDUCTANCE * stiffness.assemble(basis), load, EDGE_TEMPERATURE * basis.ones())
    return {"T": probes(basis, points) @ temperature}


if __name__ == "__main__":
    run("everyday/laser", "xy", CELLS_ACROSS, solve)
