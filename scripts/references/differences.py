"""Finite-difference references for the problems whose coefficient is a random field."""

from dataclasses import replace

import numpy as np
from numpy import cos, exp, pi, sin
from sampling import UNIT, WIDE, Array, Columns, Frames, Range, Solution, Solver, grid_table, sample_frames, scatter
from scipy import sparse
from scipy.interpolate import RegularGridInterpolator
from scipy.sparse.linalg import splu

END = 5
SAMPLED_TIMES = np.arange(1, 51) / 10


def random_field(name: str, extent: Range, seed: int) -> tuple[Columns, RegularGridInterpolator]:
    """Gives a smooth positive field on a grid of 33 by 33: its table, and its linear interpolant."""
    k, axis = np.arange(12), np.linspace(*extent, 33)
    modes = cos(pi * np.outer(np.linspace(0, 1, 33), k))
    amplitudes = np.random.default_rng(seed).normal(size=(12, 12)) / (1 + (k[:, None] ** 2 + k**2) / 9) ** 2
    noise = modes @ amplitudes @ modes.T
    values = exp(0.4 * (noise - noise.mean()) / noise.std()).round(4)
    return grid_table(axis, **{name: values}), RegularGridInterpolator((axis, axis), values)


def extrapolated(solve: Solver) -> Solver:
    """Removes the error of second order in the cell's size, by Richardson's extrapolation."""

    def better(resolution: int) -> Solution:
        coarse, fine = solve(resolution), solve(2 * resolution)
        return replace(fine, fields={name: (4 * fine.fields[name] - u) / 3 for name, u in coarse.fields.items()})

    return better


@extrapolated
def heat_varying(resolution: int) -> Solution:
    """The five-point Laplacian, stepped by Crank and Nicolson's method."""
    cells, steps = 32 * resolution, 250 * resolution
    axis, dt = np.linspace(*UNIT, cells + 1), END / steps
    x, y = np.meshgrid(axis[1:-1], axis[1:-1], indexing="ij")
    table, diffusivity = random_field("a", UNIT, seed=1)
    second = sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], (cells - 1, cells - 1)) * cells**2
    half_step = dt / 2 * sparse.diags(diffusivity((x, y)).ravel()) @ sparse.kronsum(second, second)
    factor = splu((sparse.eye(x.size) - half_step).tocsc())
    source = (200 * sin(pi * x) * sin(5 * pi * y)).ravel()

    def frames() -> Frames:
        u = np.zeros(x.size)
        for i in range(steps):
            u = factor.solve(u + half_step @ u + dt / 2 * source * (sin(pi * i * dt) + sin(pi * (i + 1) * dt)))
            yield (i + 1) * dt, np.pad(u.reshape(x.shape), 1)

    points = scatter(UNIT, UNIT, times=SAMPLED_TIMES)
    return Solution("x,y,t", points, {"u": sample_frames(points, frames(), (axis, axis))}, table)


@extrapolated
def wave_uneven(resolution: int) -> Solution:
    """The five-point Laplacian with mirrored edges, stepped by leapfrog."""
    cells, steps = 128 * resolution, 1000 * resolution
    axis, dt = np.linspace(*WIDE, cells + 1), END / steps
    x, y = np.meshgrid(axis, axis, indexing="ij")
    table, speed_squared = random_field("c", WIDE, seed=2)
    courant_squared = speed_squared((x, y)) * (dt * cells / 2) ** 2

    def push(u: Array) -> Array:
        """The acceleration, times the square of the time step."""
        w = np.pad(u, 1, mode="reflect")
        return courant_squared * (w[2:, 1:-1] + w[:-2, 1:-1] + w[1:-1, 2:] + w[1:-1, :-2] - 4 * u)

    def frames() -> Frames:
        u = exp(-((x + 0.5) ** 2 + y**2) / 0.18)
        before = u + push(u) / 2  # it starts at rest
        for i in range(steps):
            before, u = u, 2 * u - before + push(u)
            yield (i + 1) * dt, u

    points = scatter(WIDE, WIDE, times=SAMPLED_TIMES)
    return Solution("x,y,t", points, {"u": sample_frames(points, frames(), (axis, axis))}, table)
