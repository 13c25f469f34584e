"""Flow past a step, by Taylor-Hood elements that shrink towards the step's corner, where the stress is singular."""

import numpy as np
import skfem
from navier_stokes import steady_flow
from scoring import Array, Columns, run
from triangles import graded

CELLS_ACROSS_INLET = [3, 4, 5, 7, 10]


def solve(cells: int, points: Array) -> Columns:
    box = skfem.MeshTri.init_tensor(np.linspace(0, 4, 4 * cells + 1), np.linspace(0, 2, 2 * cells + 1))
    channel = box.remove_elements(box.elements_satisfying(lambda x: (x[0] < 2) & (x[1] > 1)))
    return steady_flow(
        graded(channel, lambda x, y: 4 / cells * np.hypot(x - 2, y - 1) ** 0.8),
        viscosity=0.01,
        walls=lambda x, y: x < 4,
        speed=lambda x, y: (x == 0) * 4 * y * (1 - y),
        points=points,
    )


if __name__ == "__main__":
    run("hard/back-step", "xy", CELLS_ACROSS_INLET, solve)
