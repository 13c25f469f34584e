"""References for steady incompressible flow, by Taylor-Hood elements and Newton's method."""

from collections.abc import Callable

import numpy as np
import skfem
from elements import probes
from sampling import UNIT, Array, Solution, scatter
from scipy import sparse
from skfem.helpers import ddot, div, dot, grad, mul

type Schedule = list[tuple[float, int]]  # falling viscosities, each with its number of Newton steps
type OfPosition = Callable[[Array, Array], Array]

linearised_convection = skfem.BilinearForm(lambda u, v, w: dot(mul(grad(u), w.flow) + mul(grad(w.flow), u), v))


def steady_flow(
    mesh: skfem.MeshTri, schedule: Schedule, walls: OfPosition, speed: OfPosition, pinned: OfPosition, points: Array
) -> Solution:
    """The velocity is (speed, 0) on `walls`; other boundaries are free of traction. The pressure is 0 at `pinned`."""
    velocity = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTriP2()), intorder=5)
    pressure = velocity.with_element(skfem.ElementTriP1())
    viscous = skfem.BilinearForm(lambda u, v, w: ddot(grad(u), grad(v))).assemble(velocity)
    divergence = skfem.BilinearForm(lambda u, q, w: -div(u) * q).assemble(velocity, pressure)

    on_walls = velocity.get_dofs(mesh.facets_satisfying(lambda x: walls(*x), boundaries_only=True))
    held = np.r_[on_walls.all(), velocity.N + np.flatnonzero(pinned(*mesh.p))]
    state = np.zeros(velocity.N + pressure.N)
    state[on_walls.all("u^1")] = speed(*velocity.doflocs[:, on_walls.all("u^1")])
    for viscosity, newton_steps in schedule:
        for _ in range(newton_steps):
            flow = state[: velocity.N]
            convection = linearised_convection.assemble(velocity, flow=velocity.interpolate(flow))
            jacobian = sparse.bmat([[viscosity * viscous + convection, divergence.T], [divergence, None]], "csr")
            load = np.r_[convection @ flow / 2, pressure.zeros()]
            state = skfem.solve(*skfem.condense(jacobian, load, x=state, D=held))

    probe = probes(velocity.with_element(skfem.ElementTriP2()), points)
    u, v = (probe @ state[component] for component in velocity.split_indices())
    return Solution("x,y", points, {"u": u, "v": v})


def lid_driven(cells: int, schedule: Schedule, lid_speed: Callable[[Array], Array]) -> Solution:
    """The unit square, with cells that shrink towards the walls."""
    axis = (1 - np.cos(np.pi * np.linspace(0, 1, cells + 1))) / 2
    return steady_flow(
        skfem.MeshTri.init_tensor(axis, axis),
        schedule,
        walls=lambda x, y: np.ones_like(x, bool),
        speed=lambda x, y: (y == 1) * lid_speed(x),
        pinned=lambda x, y: (x == 0) & (y == 0),
        points=scatter(UNIT, UNIT),
    )


def cavity(resolution: int) -> Solution:
    return lid_driven(32 * resolution, [(0.01, 6)], lambda x: 4 * x * (1 - x))


def cavity_1000(resolution: int) -> Solution:
    schedule = [(0.01, 2), (0.0025, 2), (0.0015, 2), (0.001, 4)]
    return lid_driven(16 * (resolution + 2), schedule, lambda x: (0 < x) & (x < 1))


def back_step(resolution: int) -> Solution:
    """The cells shrink towards the step's corner, at (2, 1)."""
    even = np.linspace(-1, 1, 24 * (resolution + 1) + 1)
    graded = even * abs(even) ** 1.5
    box = skfem.MeshTri.init_tensor(2 + 2 * graded, 1 + graded)
    return steady_flow(
        box.remove_elements(box.elements_satisfying(lambda x: (x[0] < 2) & (x[1] > 1))),
        [(0.02, 2), (0.01, 5)],
        walls=lambda x, y: x < 4,
        speed=lambda x, y: (x == 0) * 4 * y * (1 - y),
        pinned=lambda x, y: np.zeros_like(x, bool),  # the outlet sets the pressure's level
        points=scatter((0, 4), (0, 2), inside=lambda p: (p[0] > 2) | (p[1] < 1)),
    )
