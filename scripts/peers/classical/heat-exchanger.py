"""Seventeen pipes warm a block: curved cubic elements, and the L-stable Radau IIA method of third order in time."""

import numpy as np
import skfem
from holes import Hole, holed_mesh, on_holes
from scoring import Array, Columns, run
from triangles import factorise, mass, probes, stiffness

LARGE: list[Hole] = [(x, y, 1) for x in (-4, 4) for y in (-9, -3, 3, 9)]
LARGE += [(0, y, 1) for y in (-6, 0, 6)]
SMALL: list[Hole] = [(x, y, 0.4) for x in (-3.2, 3.2) for y in (-6, 0, 6)]
FRAME, FRAMES = 0.1, 30  # the solution is wanted at multiples of FRAME

# The largest cell, the least cells round a pipe, and the time steps in a frame.
LEVELS = [(3.0, 5, 1), (1.6, 8, 2), (1.2, 10, 2), (0.8, 16, 2), (0.6, 20, 3)]

# On a linear problem, the method's two stages are a conjugate pair, so that a step is one complex solve.
POLE = 2 + 2**0.5 * 1j
RESIDUE = (POLE - 6) / (POLE - POLE.conjugate())


def solve(level: tuple[float, int, int], points: Array) -> Columns:
    size, per_circle, steps_per_frame = level
    mesh = holed_mesh(8, 12, LARGE + SMALL, size, per_circle)
    basis, boundary = skfem.Basis(mesh, skfem.ElementTriP3()), skfem.FacetBasis(mesh, skfem.ElementTriP3())
    at = np.asarray(boundary.global_coordinates())
    outside = np.select([on_holes(LARGE, at), on_holes(SMALL, at)], [5, 1], 0.1)
    load = skfem.LinearForm(lambda v, w: w.outside * v).assemble(boundary, outside=outside)
    conduction = stiffness.assemble(basis) + mass.assemble(boundary)
    dt = FRAME / steps_per_frame
    factor = factorise(POLE * mass.assemble(basis) + dt * conduction)

    probe, u, frames = probes(basis, points[:2]), basis.zeros(), []
    for _ in range(FRAMES):
        for _ in range(steps_per_frame):
            u += 2 * dt * (RESIDUE * factor.solve(load - conduction @ u)).real
        frames.append(probe @ u)
    frame_of_point = np.rint(points[2] / FRAME).astype(int) - 1
    return {"u": np.array(frames)[frame_of_point, np.arange(points.shape[1])]}


if __name__ == "__main__":
    run("hard/heat-exchanger", "xyt", LEVELS, solve)
