"""What every reference solver returns, and the random points at which it is sampled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.interpolate import RectBivariateSpline

type Array = Any
type Columns = dict[str, Array]  # a CSV file, by column
type Range = tuple[float, float]
type Hole = tuple[float, ...]  # the centre's coordinates, then the radius
type Frames = Iterable[tuple[float, Array]]  # times, each with the state at that time

POINT_COUNT = 1500
UNIT, WIDE = (0, 1), (-1, 1)


@dataclass
class Solution:
    """A problem's fields at the reference's points."""

    variables: str  # their names, with commas between
    points: Array  # a row for each variable
    fields: Columns
    data: Columns = field(default_factory=dict)  # the table or readings that the problem file reads, if any


type Solver = Callable[[int], Solution]  # takes the resolution: 1 is coarse, and 2 is kept


def scatter(*ranges: Range, inside: Callable[[Array], Array] | None = None, times: Array = None) -> Array:
    """Draws the same uniform points on every call. With `times`, a last row holds one of them for each point."""
    rng = np.random.default_rng(7)
    points = np.array([rng.uniform(low, high, 20 * POINT_COUNT) for low, high in ranges]).round(5)
    if inside is not None:
        points = points[:, inside(points)]
    points = points[:, :POINT_COUNT]
    return points if times is None else np.vstack([points, rng.choice(times, POINT_COUNT)])


def clear_of(holes: Sequence[Hole], margin: float = 1.01) -> Callable[[Array], Array]:
    """Makes a test for points that lie more than `margin` radii from the centre of every hole."""

    def clear(points: Array) -> Array:
        return np.all([np.linalg.norm(points.T - h[:-1], axis=1) > margin * h[-1] for h in np.array(holes)], axis=0)

    return clear


def sample_frames(points: Array, frames: Frames, axes: tuple[Array, Array]) -> Array:
    """Interpolates grids by quintic splines, at points (x, y, t) whose t is the time of a frame."""
    x, y, t = points
    values = np.zeros(POINT_COUNT)
    for time, frame in frames:
        now = np.isclose(t, time)
        if now.any():
            values[now] = RectBivariateSpline(*axes, frame, kx=5, ky=5).ev(x[now], y[now])
    return values


def grid_table(axis: Array, **values: Array) -> Columns:
    """Lays out values on a square grid as the columns of a table in x and y."""
    x, y = np.meshgrid(axis, axis, indexing="ij")
    return {name: grid.ravel() for name, grid in {"x": x, "y": y, **values}.items()}
