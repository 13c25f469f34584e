"""Finite-element references for Poisson's equation and for the heat exchanger."""

from collections.abc import Callable, Sequence

import numpy as np
import skfem
from elements import holed_mesh, mass, on_holes, probes, stiffness
from numpy import exp, pi, sin
from sampling import POINT_COUNT, UNIT, Array, Hole, Solution, clear_of, grid_table, scatter
from scipy.sparse.linalg import splu
from skfem.helpers import dot, grad


def holed_plate(
    resolution: int,
    half_width: float,
    holes: Sequence[Hole],
    screening: float,
    source: Callable[[Array, Array], Array],
    outer: float,
    inner: float,
) -> Solution:
    """Solves -laplacian(u) + screening u = source with cubic elements; u is `outer` outside, `inner` on the holes."""
    low, high = -half_width, half_width
    mesh = holed_mesh((low, low), (high, high), holes, half_width / (10 * resolution), 120 * resolution)
    basis = skfem.Basis(mesh, skfem.ElementTriP3())
    matrix = stiffness.assemble(basis) + screening * mass.assemble(basis)
    load = skfem.LinearForm(lambda v, w: source(*w.x) * v).assemble(basis)
    given = np.where(on_holes(holes, basis.doflocs), float(inner), outer)
    u = skfem.solve(*skfem.condense(matrix, load, x=given, D=basis.get_dofs()))
    points = scatter((low, high), (low, high), inside=clear_of(holes))
    return Solution("x,y", points, {"u": probes(basis, points) @ u})


def poisson_holes(resolution: int) -> Solution:
    holes = [(x, y, 0.1) for x in (-0.3, 0.3) for y in (-0.3, 0.3)]
    return holed_plate(resolution, 0.5, holes, screening=0, source=lambda x, y: 0 * x, outer=1, inner=0)


def poisson_boltzmann(resolution: int) -> Solution:
    def source(x: Array, y: Array) -> Array:
        return 10 * (17 + x * x + y * y) * sin(pi * x) * sin(4 * pi * y)

    holes = [(0.5, 0.5, 0.2), (0.4, -0.4, 0.4), (-0.2, -0.7, 0.1), (-0.6, 0.5, 0.3)]
    return holed_plate(resolution, 1, holes, screening=64, source=source, outer=0.2, inner=1)


def poisson_3d(resolution: int) -> Solution:
    """Quadratic tetrahedra, solved by conjugate gradients with algebraic multigrid."""
    import pyamg  # here, since no other reference needs it

    def source(x: Array, y: Array, z: Array) -> Array:
        r2 = x * x + y * y + z * z
        a, b, c = sin(pi * x), sin(10 * pi * y), sin(5 * pi * z)
        return 20 * exp(a + b + c) * (r2 - 1) / (r2 + 1) + 100 * a * b * c

    holes = [(0.4, 0.3, 0.6, 0.2), (0.6, 0.7, 0.6, 0.2), (0.2, 0.8, 0.7, 0.1), (0.6, 0.2, 0.3, 0.1)]
    size, per_circle = {1: (0.045, 24), 2: (0.032, 34)}[resolution]
    basis = skfem.Basis(holed_mesh((0, 0, 0), (1, 1, 1), holes, size, per_circle), skfem.ElementTetP2())
    screened = skfem.BilinearForm(lambda u, v, w: dot(grad(u), grad(v)) + np.where(w.x[2] < 0.5, 64, 100) * u * v)
    load = skfem.LinearForm(lambda v, w: source(*w.x) * v).assemble(basis)
    u = pyamg.smoothed_aggregation_solver(screened.assemble(basis)).solve(load, tol=1e-9, accel="cg")
    points = scatter(UNIT, UNIT, UNIT, inside=clear_of(holes))
    return Solution("x,y,z", points, {"u": probes(basis, points) @ u})


def poisson_patchwork(resolution: int) -> Solution:
    """Cubic elements on five by five random materials, graded towards the corners where four of them meet."""
    rng = np.random.default_rng(3)
    conductivity = (10 ** rng.uniform(-0.3, 1.3, (5, 5))).round(3)
    flat_source, bump_source = rng.normal(size=(5, 5)).round(3), rng.normal(size=(5, 5)).round(3)

    def by_patch(table: Array, x: Array) -> Array:
        return table[tuple(((x + 10) // 4).astype(int))]

    def source(x: Array) -> Array:
        return by_patch(flat_source, x) + by_patch(bump_source, x) * abs(np.prod(sin(pi * (x + 10) / 4), axis=0))

    half_patch = 2 * np.linspace(0, 1, 6 * resolution + 1) ** 5
    axis = np.unique([np.r_[left + half_patch, left + 4 - half_patch] for left in range(-10, 10, 4)])
    mesh = skfem.MeshTri.init_tensor(axis, axis)
    basis, boundary = skfem.Basis(mesh, skfem.ElementTriP3()), skfem.FacetBasis(mesh, skfem.ElementTriP3())
    conduction = skfem.BilinearForm(lambda u, v, w: by_patch(conductivity, w.x) * dot(grad(u), grad(v)))
    load = skfem.LinearForm(lambda v, w: source(w.x) * v).assemble(basis)
    u = skfem.solve(conduction.assemble(basis) + mass.assemble(boundary), load)
    points = scatter((-10, 10), (-10, 10))
    table = grid_table(np.arange(-8, 9, 4), a=conductivity, f=flat_source, g=bump_source)
    return Solution("x,y", points, {"u": probes(basis, points) @ u}, table)


def heat_exchanger(resolution: int) -> Solution:
    """Quadratic elements, stepped by an L-stable Runge-Kutta method of second order."""
    large = [(x, y, 1.0) for x in (-4.0, 4.0) for y in (-9, -3, 3, 9)] + [(0, y, 1) for y in (-6, 0, 6)]
    small = [(x, y, 0.4) for x in (-3.2, 3.2) for y in (-6, 0, 6)]

    def outside_temperature(x: Array) -> Array:
        return np.select([on_holes(large, x), on_holes(small, x)], [5, 1], 0.1)

    mesh = holed_mesh((-8, -12), (8, 12), large + small, 0.6 / resolution, 32 * resolution)
    basis, boundary = skfem.Basis(mesh, skfem.ElementTriP2()), skfem.FacetBasis(mesh, skfem.ElementTriP2())
    conduction = stiffness.assemble(basis) + mass.assemble(boundary)
    load = skfem.LinearForm(lambda v, w: outside_temperature(np.asarray(w.x)) * v).assemble(boundary)
    dt, gamma = 0.025 / resolution, 1 - 0.5**0.5
    factor = splu((mass.assemble(basis) + gamma * dt * conduction).tocsc())

    points = scatter((-8, 8), (-12, 12), inside=clear_of(large + small), times=np.arange(1, 31) / 10)
    probe, u, values = probes(basis, points[:2]), basis.zeros(), np.zeros(POINT_COUNT)
    for step in range(1, round(3 / dt) + 1):
        first = factor.solve(load - conduction @ u)
        second = factor.solve(load - conduction @ (u + (1 - gamma) * dt * first))
        u = u + dt * ((1 - gamma) * first + gamma * second)
        values = np.where(np.isclose(points[2], step * dt), probe @ u, values)
    return Solution("x,y,t", points, {"u": values})
