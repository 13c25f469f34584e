"""Laplace's equation on a plate with four holes, by curved cubic elements."""

import numpy as np
import skfem
from holes import holed_mesh, on_holes
from scoring import Array, Columns, run
from triangles import probes, solve_dirichlet, stiffness

HOLES = [(x, y, 0.1) for x in (-0.3, 0.3) for y in (-0.3, 0.3)]
CELLS_PER_CIRCLE = [10, 13, 16, 20, 26, 32, 40, 52, 80]


def solve(per_circle: int, points: Array) -> Columns:
    basis = skfem.Basis(holed_mesh(0.5, 0.5, HOLES, 1.2 / per_circle, per_circle), skfem.ElementTriP3())
    given = np.where(on_holes(HOLES, basis.doflocs), 0.0, 1.0)
    u = solve_dirichlet(basis, stiffness.assemble(basis), basis.zeros(), given)
    return {"u": probes(basis, points) @ u}


if __name__ == "__main__":
    run("hard/poisson-holes", "xy", CELLS_PER_CIRCLE, solve)
