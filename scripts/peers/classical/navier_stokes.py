"""Steady incompressible flow, by Taylor-Hood elements (cubic velocity, quadratic pressure) and Newton's method."""

from collections.abc import Callable

import numpy as np
import skfem
from scipy import sparse
from scoring import Array, Columns
from triangles import factorise, mass, probes, stiffness

type OfPosition = Callable[[Array, Array], Array]

TOLERANCE, MOST_STEPS = 1e-6, 40  # Newton's method stops at a change of velocity that is this small, relatively


def values_and_slopes(basis: skfem.Basis) -> list[Array]:
    """Gives the matrices that take a field to its value, x derivative and y derivative at all quadrature points."""
    shapes = np.array([[np.asarray(shape), *shape.grad] for (shape,) in basis.basis])  # shape, kind, cell, point
    rows, columns = np.broadcast_arrays(np.arange(basis.dx.size).reshape(basis.dx.shape), basis.element_dofs[..., None])
    return [sparse.csr_array((shapes[:, kind].ravel(), (rows.ravel(), columns.ravel()))) for kind in range(3)]


def steady_flow(mesh: skfem.MeshTri, viscosity: float, walls: OfPosition, speed: OfPosition, points: Array) -> Columns:
    """The velocity is (speed, 0) on `walls`; other boundaries are free of traction. The first step is Stokes flow."""
    basis = skfem.Basis(mesh, skfem.ElementTriP3(), intorder=6)
    pressure = basis.with_element(skfem.ElementTriP2())
    value, ddx, ddy = values_and_slopes(basis)
    weights = sparse.diags_array(basis.dx.ravel())
    integrate, integrate_pressure = (value.T @ weights).tocsr(), values_and_slopes(pressure)[0].T @ weights
    viscous, div_x, div_y = viscosity * stiffness.assemble(basis), -integrate_pressure @ ddx, -integrate_pressure @ ddy
    stokes = sparse.block_array([[viscous, None, div_x.T], [None, viscous, div_y.T], [div_x, div_y, None]]).tocsr()
    # In the Jacobian only, so the answer is unchanged. It allows diagonal pivots, and fixes the pressure's level.
    compressibility = -1e-6 * mass.assemble(pressure)

    def convection(u: Array, v: Array) -> Array:
        carried = [integrate @ ((value @ u) * (ddx @ f) + (value @ v) * (ddy @ f)) for f in (u, v)]
        return np.concatenate([*carried, pressure.zeros()])

    def jacobian(u: Array, v: Array) -> Array:
        def times(factor: Array, operator: Array) -> Array:
            return sparse.diags_array(factor) @ operator

        along = times(value @ u, ddx) + times(value @ v, ddy)
        uu, uv = integrate @ (along + times(ddx @ u, value)), integrate @ times(ddy @ u, value)
        vu, vv = integrate @ times(ddx @ v, value), integrate @ (along + times(ddy @ v, value))
        return stokes + sparse.block_array([[uu, uv, None], [vu, vv, None], [None, None, compressibility]])

    held = basis.get_dofs(mesh.facets_satisfying(lambda x: walls(*x), boundaries_only=True)).all()
    free = np.setdiff1d(np.arange(stokes.shape[0]), np.r_[held, basis.N + held])
    state = np.zeros(stokes.shape[0])
    u, v = state[: basis.N], state[basis.N : 2 * basis.N]  # views, which follow the state
    factor = factorise(jacobian(u, v)[free][:, free])
    u[held] = speed(*basis.doflocs[:, held])
    state[free] -= factor.solve((stokes @ state)[free])

    change, slow = 1.0, True
    for _ in range(MOST_STEPS):
        if slow:  # otherwise the last factorisation still serves
            factor = factorise(jacobian(u, v)[free][:, free])
        step = factor.solve((stokes @ state + convection(u, v))[free])
        state[free] -= step
        last_change, change = change, float(np.linalg.norm(step[free < 2 * basis.N]) / np.linalg.norm([u, v]))
        if change < TOLERANCE:
            probe = probes(basis, points)
            return {"u": probe @ u, "v": probe @ v}
        slow = change > 0.4 * last_change or change > 0.1
    raise RuntimeError(f"Newton's method did not converge in {MOST_STEPS} steps")
