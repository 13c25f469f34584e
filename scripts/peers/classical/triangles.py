"""Forms, factorisation, grading and point evaluation for the finite-element solvers."""

from collections.abc import Callable

import numpy as np
import skfem
from scipy.sparse.linalg import SuperLU, splu
from scipy.spatial import KDTree
from scoring import Array
from skfem.helpers import dot, grad

stiffness = skfem.BilinearForm(lambda u, v, w: dot(grad(u), grad(v)))
mass = skfem.BilinearForm(lambda u, v, w: u * v)


def factorise(matrix: Array) -> SuperLU:
    """LU with a symmetric ordering and diagonal pivots, which on these matrices is much faster than the default."""
    return splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def solve_dirichlet(basis: skfem.Basis, matrix: Array, load: Array, given: Array) -> Array:
    """Solves matrix u = load, with u equal to `given` on the whole boundary."""
    inner_matrix, inner_load, u, inner = skfem.condense(matrix, load, x=given.copy(), D=basis.get_dofs())
    u[inner] = factorise(inner_matrix).solve(inner_load)
    return u


def graded(mesh: skfem.MeshTri, size_at: Callable[[Array, Array], Array]) -> skfem.MeshTri:
    """Splits triangles until none has an edge longer than `size_at` its centre."""
    while True:
        corners = mesh.p[:, mesh.t]
        longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=0).max(axis=0)
        too_large = np.flatnonzero(longest > size_at(*corners.mean(axis=1)))
        if too_large.size == 0:
            return skfem.MeshTri(mesh.p, mesh.t)  # sorts each triangle's corners, as cubic elements need
        mesh = mesh.refined(too_large)


def containing_cells(mesh: skfem.MeshTri, points: Array) -> Array:
    """Finds each point's triangle among ever more of the nearest ones.

    The mesh's own search refuses curved cells. Straight edges do here, since they cut into the holes, not the domain.
    """
    corners = mesh.p[:, mesh.t]
    tree, cell_count = KDTree(corners.mean(axis=1).T), mesh.nelements
    cells, lost, tried = np.zeros(points.shape[1], int), np.arange(points.shape[1]), 4
    while True:
        _, nearest = tree.query(points[:, lost].T, min(tried, cell_count))
        dx, dy = corners[:, :, nearest] - points[:, None, lost, None]
        areas = dx * np.roll(dy, 1, axis=0) - dy * np.roll(dx, 1, axis=0)
        inside = (areas / areas.sum(axis=0) > -1e-12).all(axis=0)
        cells[lost] = nearest[np.arange(lost.size), inside.argmax(axis=1)]
        lost = lost[~inside.any(axis=1)]
        if lost.size == 0:
            return cells
        if tried >= cell_count:
            raise ValueError(f"{lost.size} points lie outside the mesh")
        tried *= 4


def probes(basis: skfem.Basis, points: Array) -> Array:
    """Gives the sparse matrix that takes a solution to its values at the points."""
    cells = containing_cells(basis.mesh, points)
    basis.mesh.element_finder = lambda mapping: lambda x, y: cells
    return basis.probes(points).tocsr()
