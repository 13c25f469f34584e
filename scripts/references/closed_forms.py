"""References that have a formula, so that the resolution does not matter."""

from collections.abc import Callable

import numpy as np
from numpy import cos, exp, pi, sin, sinh
from sampling import UNIT, WIDE, Array, Columns, Range, Solution, scatter

READING_COUNT, READING_NOISE = 2500, 0.1


def heat_multiscale(resolution: int) -> Solution:
    x, y, t = points = scatter(UNIT, UNIT, (0, 5))
    return Solution("x,y,t", points, {"u": sin(20 * pi * x) * sin(pi * y) * exp(-1.0016 * t)})


def wave(resolution: int) -> Solution:
    x, t = points = scatter(UNIT, UNIT)
    return Solution("x,t", points, {"u": sin(pi * x) * cos(2 * pi * t) + 0.5 * sin(4 * pi * x) * cos(8 * pi * t)})


def wave_long(resolution: int) -> Solution:
    x, y, t = points = scatter(UNIT, UNIT, (0, 100))
    shape = sin(3**0.5 * pi * x) * sinh(pi * y) + sinh(7**0.5 * pi * x) * sin(2 * pi * y)
    return Solution("x,y,t", points, {"u": shape * cos(pi * t)})


def poisson_5d(resolution: int) -> Solution:
    points = scatter(*[UNIT] * 5)
    return Solution("a,b,c,d,e", points, {"u": sin(pi * points / 2).sum(0)})


def heat_5d(resolution: int) -> Solution:
    def radius_squared(points: Array) -> Array:
        return (points[:5] ** 2).sum(0)

    points = scatter(*[WIDE] * 5, UNIT, inside=lambda p: radius_squared(p) < 1)
    return Solution("a,b,c,d,e,t", points, {"u": exp(radius_squared(points) / 2 + points[5])})


def noisy_readings(field: Callable[..., Array], **ranges: Range) -> Columns:
    """Reads the field u at uniform random points, with Gaussian noise."""
    rng = np.random.default_rng(5)
    at = {name: rng.uniform(low, high, READING_COUNT).round(4) for name, (low, high) in ranges.items()}
    return at | {"u": (field(**at) + rng.normal(0, READING_NOISE, READING_COUNT)).round(4)}


def inverse_poisson(resolution: int) -> Solution:
    """The reference is the true coefficient, and the data are readings of the field."""
    readings = noisy_readings(lambda x, y: sin(pi * x) * sin(pi * y), x=UNIT, y=UNIT)
    x, y = points = scatter(UNIT, UNIT)
    return Solution("x,y", points, {"a": 1 / (1 + x * x + y * y + (x - 1) ** 2 + (y - 1) ** 2)}, readings)


def inverse_heat(resolution: int) -> Solution:
    """The reference is the true diffusivity, and the data are readings of the field."""
    readings = noisy_readings(lambda x, y, t: exp(-t) * sin(pi * x) * sin(pi * y), x=WIDE, y=WIDE, t=UNIT)
    x, y, _ = points = scatter(WIDE, WIDE, UNIT)
    return Solution("x,y,t", points, {"a": 2 + sin(pi * x) * sin(pi * y)}, readings)
