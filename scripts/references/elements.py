"""Meshes, forms and point evaluation for the finite-element references."""

from collections.abc import Sequence

import numpy as np
import skfem
from matplotlib.tri import Triangulation
from sampling import Array, Hole, clear_of
from scipy import sparse
from skfem.helpers import dot, grad

stiffness = skfem.BilinearForm(lambda u, v, w: dot(grad(u), grad(v)))
mass = skfem.BilinearForm(lambda u, v, w: u * v)

GMSH_TRIANGLE, GMSH_TETRAHEDRON = 2, 4


def holed_mesh(
    low: Sequence[float], high: Sequence[float], holes: Sequence[Hole], size: float, per_circle: int
) -> skfem.Mesh:
    """Meshes a rectangle less discs, or a box less balls, with at least `per_circle` cells round each hole."""
    import gmsh  # here, so that the references without holes do not need it

    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    occ, dim, extent = gmsh.model.occ, len(low), np.subtract(high, low)
    if dim == 2:
        body, cuts = occ.addRectangle(*low, 0, *extent), []
        for x, y, radius in holes:
            sides = max(per_circle, 2 * np.pi * radius / size)
            widened = radius * (1 + (2 * np.pi / sides) ** 2 / 12)  # the polygon then has the circle's area
            cuts.append(occ.addDisk(x, y, 0, widened, widened))
    else:
        body, cuts = occ.addBox(*low, *extent), [occ.addSphere(*hole) for hole in holes]
    occ.cut([(dim, body)], [(dim, cut) for cut in cuts])
    occ.synchronize()
    gmsh.option.setNumber("Mesh.MeshSizeMax", size)
    gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", per_circle)
    gmsh.model.mesh.generate(dim)
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    _, corner_tags = gmsh.model.mesh.getElementsByType(GMSH_TRIANGLE if dim == 2 else GMSH_TETRAHEDRON)
    gmsh.finalize()

    order = np.argsort(tags)
    used, corners = np.unique(order[np.searchsorted(tags[order], corner_tags)], return_inverse=True)
    nodes, cells = coordinates.reshape(-1, 3)[used, :dim], corners.reshape(-1, dim + 1)
    return (skfem.MeshTri if dim == 2 else skfem.MeshTet)(nodes.T.copy(), cells.T.copy())


def on_holes(holes: Sequence[Hole], points: Array) -> Array:
    """Tells which of the boundary's points belong to one of the holes."""
    flat = points.reshape(len(points), -1)
    return ~clear_of(holes, margin=1.05)(flat).reshape(points.shape[1:])


def probes(basis: skfem.Basis, points: Array) -> Array:
    """Gives the sparse matrix that takes a solution to its values at the points."""
    if len(points) == 2:  # Matplotlib's search is much faster than the mesh's own
        find = Triangulation(*basis.mesh.p, basis.mesh.t.T).get_trifinder()
        basis.mesh.element_finder = lambda mapping: find
        return basis.probes(points).tocsr()
    # A few at a time, since the mesh's search may try every point in every cell.
    return sparse.vstack([basis.probes(points[:, i : i + 10]) for i in range(0, points.shape[1], 10)]).tocsr()
