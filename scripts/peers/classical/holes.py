"""Meshes a rectangle with round holes, by Gmsh, with curved edges on the holes."""

from collections.abc import Sequence
from dataclasses import replace

import gmsh
import numpy as np
import skfem
from scoring import Array

type Hole = tuple[float, float, float]  # x, y and radius

GMSH_TRIANGLE = 2


def on_holes(holes: Sequence[Hole], points: Array) -> Array:
    """Tells which of the boundary's points belong to one of the holes."""
    return np.any([np.hypot(points[0] - x, points[1] - y) < 1.05 * radius for x, y, radius in holes], axis=0)


def holed_mesh(
    half_width: float, half_height: float, holes: Sequence[Hole], size: float, per_circle: int
) -> skfem.MeshTri2:
    """Meshes a rectangle about the origin. Cells are at most `size`, with at least `per_circle` round each hole."""
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.option.setNumber("Mesh.MeshSizeMax", size)
    gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", per_circle)
    occ = gmsh.model.occ
    plate = occ.addRectangle(-half_width, -half_height, 0, 2 * half_width, 2 * half_height)
    occ.cut([(2, plate)], [(2, occ.addDisk(x, y, 0, radius, radius)) for x, y, radius in holes])
    occ.synchronize()
    gmsh.model.mesh.generate(2)
    tags, coordinates, _ = gmsh.model.mesh.getNodesByElementType(GMSH_TRIANGLE, returnParametricCoord=False)
    gmsh.finalize()

    _, first, corners = np.unique(tags, return_index=True, return_inverse=True)
    straight = skfem.MeshTri(coordinates.reshape(-1, 3)[first, :2].T.copy(), corners.reshape(-1, 3).T.copy())
    mesh = skfem.MeshTri2.from_mesh(straight)
    nodes, boundary = mesh.doflocs.copy(), mesh.dofs.get_facet_dofs(mesh.boundary_facets()).flatten()
    for hole in holes:  # move the middle of each edge out to its circle
        centre, rim = np.array(hole[:2])[:, None], boundary[on_holes([hole], nodes[:, boundary])]
        offsets = nodes[:, rim] - centre
        nodes[:, rim] = centre + hole[2] * offsets / np.linalg.norm(offsets, axis=0)
    return replace(mesh, doflocs=nodes)
