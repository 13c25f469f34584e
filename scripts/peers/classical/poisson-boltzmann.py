"""The screened Poisson equation on a plate with uneven holes, by curved cubic elements."""

import numpy as np
import skfem
from holes import holed_mesh, on_holes
from scoring import Array, Columns, run
from triangles import mass, probes, solve_dirichlet, stiffness

HOLES = [(0.5, 0.5, 0.2), (0.4, -0.4, 0.4), (-0.2, -0.7, 0.1), (-0.6, 0.5, 0.3)]
CELLS_ACROSS = [15, 19, 24, 28, 33, 40, 48, 60, 76]


def source(x: Array, y: Array) -> Array:
    return 10 * (17 + x**2 + y**2) * np.sin(np.pi * x) * np.sin(4 * np.pi * y)


def solve(cells: int, points: Array) -> Columns:
    basis = skfem.Basis(holed_mesh(1, 1, HOLES, 2 / cells, cells // 2), skfem.ElementTriP3())
    matrix = stiffness.assemble(basis) + 64 * mass.assemble(basis)
    load = skfem.LinearForm(lambda v, w: w.f * v).assemble(basis, f=source(*basis.global_coordinates()))
    u = solve_dirichlet(basis, matrix, load, np.where(on_holes(HOLES, basis.doflocs), 1.0, 0.2))
    return {"u": probes(basis, points) @ u}


if __name__ == "__main__":
    run("hard/poisson-boltzmann", "xy", CELLS_ACROSS, solve)
