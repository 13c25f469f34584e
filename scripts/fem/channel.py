"""Solves the steady flow through the bent channel with Taylor-Hood elements, on ever finer meshes.

    micromamba create -y -p fem -c conda-forge scikit-fem matplotlib-base
    fem/bin/python scripts/fem/channel.py

It writes the finest solution to problems/channel.csv, and how the solutions converge to
docs/figures/channel-convergence.png.
"""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import skfem
from scipy import sparse
from skfem.helpers import ddot, div, dot, grad, mul

type Array = Any

ROOT = Path(__file__).resolve().parents[2]
WIDTH, PEAK = 0.2, 450.0  # density and viscosity are 1
CELLS_ACROSS = [6, 12, 24, 48]


def mesh(cells: int) -> skfem.MeshTri:
    """Bends a rectangle: along it, 0 to 1 is the inlet's leg, 1 to 3.5 the ring, and the rest the outlet's leg."""
    straight = skfem.MeshTri.init_tensor(np.linspace(0, 4.5, 9 * cells // 2 + 1), np.linspace(1, 2, cells + 1))
    along, radius = straight.p
    angle = np.clip(along - 1, 0, 2.5) / 2.5 * np.pi / 2
    x = -radius * np.cos(angle) + np.maximum(along - 3.5, 0)
    y = radius * np.sin(angle) + np.minimum(along - 1, 0)
    return skfem.MeshTri(WIDTH * np.array([x, y]), straight.t)


def solve(cells: int, points: Array) -> Array:
    """Returns u, v and p at the points, by Newton's method as the inflow is turned up."""
    velocity = skfem.Basis(mesh(cells), skfem.ElementVector(skfem.ElementTriP2()), intorder=5)
    pressure = velocity.with_element(skfem.ElementTriP1())
    viscous = skfem.BilinearForm(lambda u, v, _: ddot(grad(u), grad(v))).assemble(velocity)
    divergence = skfem.BilinearForm(lambda u, q, _: -div(u) * q).assemble(velocity, pressure)
    convection = skfem.BilinearForm(lambda u, v, w: dot(mul(grad(u), w.now) + mul(grad(w.now), u), v))

    # At the outlet only v is fixed. Then u_x = -v_y = 0 there, and the natural condition on u is p = 0.
    outlet = velocity.mesh.facets_satisfying(lambda at: np.isclose(at[0], WIDTH), boundaries_only=True)
    others = np.setdiff1d(velocity.mesh.boundary_facets(), outlet)
    fixed = np.union1d(velocity.get_dofs(others).all(), velocity.get_dofs(outlet).all("u^2"))
    inlet = velocity.get_dofs(lambda at: np.isclose(at[1], -WIDTH)).all("u^2")
    across = -velocity.doflocs[0, inlet] / WIDTH - 1

    state = np.zeros(velocity.N + pressure.N)
    for share, tolerance in [(0.3, 1e-1), (1.0, 1e-9)]:
        state[inlet] = share * PEAK * 4 * across * (1 - across)
        for _ in range(20):
            now = state[: velocity.N].copy()
            linear = convection.assemble(velocity, now=velocity.interpolate(now))
            matrix = sparse.bmat([[viscous + linear, divergence.T], [divergence, None]], "csr")
            load = np.concatenate([linear @ now / 2, pressure.zeros()])
            state = skfem.solve(*skfem.condense(matrix, load, x=state, D=fixed))
            if np.abs(state[: velocity.N] - now).max() < tolerance * PEAK:
                break
        else:
            raise RuntimeError(f"Newton's method did not converge with {cells} cells across")

    fields = [*velocity.split(state[: velocity.N]), (state[velocity.N :], pressure)]
    return np.array([basis.probes(points) @ values for values, basis in fields])


def grid() -> Array:
    """The centres of the squares of a grid that lie in the channel, even on the coarsest mesh."""
    centres = (np.arange(75) + 0.5) / 25
    x, y = (axis.ravel() for axis in np.meshgrid(centres - 2, centres - 1, indexing="ij"))
    radius = np.hypot(np.minimum(x, 0), np.maximum(y, 0))
    return WIDTH * np.array([x, y])[:, (radius > 1) & (radius < 1.996)]


def main() -> None:
    points, heights = grid(), np.linspace(0.001, 0.999, 999)
    probes = WIDTH * np.array([[*np.full(999, 1 - 1e-9), -1.5], [*(1 + heights), -1 + 1e-9]])
    solutions = []
    for cells in CELLS_ACROSS:
        values = solve(cells, np.hstack([points, probes]))
        outlet = values[0, -1000:-1]
        print(
            f"{cells} cells across: the outlet's peak is {outlet.max():.2f} at {heights[outlet.argmax()]:.1%}"
            f" of the width, and the pressure at the inlet's centre {values[2, -1]:.0f}"
        )
        solutions.append(values[:, :-1000])

    finest = solutions[-1]
    table = np.vstack([points, finest]).T
    np.savetxt(ROOT / "problems/channel.csv", table, "%.3f,%.3f,%.2f,%.2f,%.0f", header="x,y,u,v,p", comments="")

    figure, axes = plt.subplots(figsize=(5, 3.5), layout="constrained")
    for name, rows in [("velocity", slice(0, 2)), ("pressure", slice(2, 3))]:
        gaps = [np.linalg.norm(s[rows] - finest[rows]) / np.linalg.norm(finest[rows]) for s in solutions[:-1]]
        print(name, "differs from the finest by", ", ".join(f"{gap:.1e}" for gap in gaps))
        axes.loglog(CELLS_ACROSS[:-1], gaps, "o-", label=name)
    axes.set_xticks([], minor=True)
    axes.set_xticks(CELLS_ACROSS[:-1], map(str, CELLS_ACROSS[:-1]))
    axes.set(xlabel="cells across the channel", ylabel=f"relative L2 distance from {CELLS_ACROSS[-1]} cells")
    axes.legend()
    figure.savefig(ROOT / "docs/figures/channel-convergence.png", dpi=110)


if __name__ == "__main__":
    main()
