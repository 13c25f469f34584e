"""Writes the meshes that the tests read, and Gmsh's own measures of them. Run it in this folder."""

import json

import gmsh

model = gmsh.model
FORMATS = {"41": (4.1, 0), "41-binary": (4.1, 1), "22": (2.2, 0), "22-binary": (2.2, 1)}


def save(name: str, formats: list[str]) -> None:
    for key in formats:
        gmsh.option.setNumber("Mesh.MshFileVersion", FORMATS[key][0])
        gmsh.option.setNumber("Mesh.Binary", FORMATS[key][1])
        gmsh.write(f"{name}-{key}.msh")


def plate() -> None:
    """A 0.7 by 0.3 plate: triangles round a hole on the left, and quadrangles from x = 0.4 on."""
    gmsh.clear()
    occ = model.occ
    left, _ = occ.cut([(2, occ.addRectangle(0, 0, 0, 0.4, 0.3))], [(2, occ.addDisk(0.2, 0.15, 0, 0.1, 0.1))])
    occ.fragment(left, [(2, occ.addRectangle(0.4, 0, 0, 0.3, 0.3))])
    occ.synchronize()

    def within(dim: int, x1: float, y1: float, x2: float, y2: float) -> list[int]:
        return [tag for _, tag in model.getEntitiesInBoundingBox(x1 - 1e-3, y1 - 1e-3, -1, x2 + 1e-3, y2 + 1e-3, 1, dim)]

    model.addPhysicalGroup(2, within(2, 0, 0, 0.4, 0.3), 1, "steel")
    model.addPhysicalGroup(2, within(2, 0.4, 0, 0.7, 0.3), 2, "copper")
    model.addPhysicalGroup(2, within(2, 0, 0, 0.7, 0.3), 3, "metal")
    model.addPhysicalGroup(1, within(1, 0.1, 0.05, 0.3, 0.25), 4, "bore")
    model.addPhysicalGroup(1, within(1, 0.7, 0, 0.7, 0.3), 5, "hot wall")
    model.addPhysicalGroup(1, within(1, 0.4, 0, 0.4, 0.3), 6)
    model.addPhysicalGroup(0, within(0, 0, 0, 0, 0), 7, "corner")
    model.mesh.setRecombine(2, within(2, 0.4, 0, 0.7, 0.3)[0])
    model.mesh.setTransfiniteCurve(within(1, 0.1, 0.05, 0.3, 0.25)[0], 17)
    gmsh.option.setNumber("Mesh.MeshSizeMin", 0.15)
    gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
    model.mesh.generate(2)
    save("plate", list(FORMATS))
    model.mesh.setOrder(2)
    save("plate-second", ["41"])
    model.mesh.setOrder(1)
    model.mesh.partition(2)
    gmsh.option.setNumber("Mesh.SaveParametric", 1)
    save("plate-partitioned", ["41"])
    gmsh.option.setNumber("Mesh.SaveParametric", 0)


def cells() -> None:
    """One cell of each kind, each a group, with the nodes where Gmsh's reference element has them."""
    gmsh.clear()
    first, volumes = 1, {}
    for i, kind in enumerate([4, 11, 5, 17, 12, 6, 18, 13, 7, 19, 14]):
        _, _, _, count, local, _ = model.mesh.getElementProperties(kind)
        entity, nodes = model.addDiscreteEntity(3), list(range(first, first + count))
        model.mesh.addNodes(3, entity, nodes, [x + (3 * i if j % 3 == 0 else 0) for j, x in enumerate(local)])
        model.mesh.addElementsByType(entity, kind, [i + 1], nodes)
        model.addPhysicalGroup(3, [entity], kind)
        volumes[f"volume_{kind}"] = model.mesh.getElementQualities([i + 1], "volume")[0]
        first += count
    save("cells", ["41", "22-binary"])
    with open("cells.json", "w") as file:
        print(json.dumps(volumes), file=file)


gmsh.initialize()
gmsh.option.setNumber("General.Verbosity", 1)
plate()
cells()
