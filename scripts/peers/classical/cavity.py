"""The driven cavity, by Taylor-Hood elements that shrink towards the walls."""

import numpy as np
import skfem
from navier_stokes import steady_flow
from scoring import Array, Columns, run

CELLS_ACROSS = [8, 11, 14, 18, 23, 30, 40]


def solve(cells: int, points: Array) -> Columns:
    axis = (1 - np.cos(np.pi * np.linspace(0, 1, cells + 1))) / 2
    return steady_flow(
        skfem.MeshTri.init_tensor(axis, axis),
        viscosity=0.01,
        walls=lambda x, y: np.ones_like(x, bool),
        speed=lambda x, y: (y == 1) * 4 * x * (1 - x),
        points=points,
    )


if __name__ == "__main__":
    run("hard/cavity", "xy", CELLS_ACROSS, solve)
