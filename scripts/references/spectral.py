"""References by Fourier or sine series in space, and exponential differencing in time."""

from collections.abc import Callable

import numpy as np
from numpy import cos, exp, pi, sin
from sampling import POINT_COUNT, UNIT, WIDE, Array, Frames, Range, Solution, sample_frames, scatter
from scipy import fft

type Function = Callable[[Array], Array]


def exponential_steps(
    v: Array, linear: Array, nonlinear: Callable[[Array, float], Array], dt: float, steps: int
) -> Frames:
    """Steps v' = linear v + nonlinear(v, t) by exponential time differencing of fourth order (ETDRK4)."""
    # Each weight is a mean over a circle in the complex plane, which avoids cancellation where `linear` is small.
    z = dt * linear[..., None] + exp(2j * pi * (np.arange(16) + 0.5) / 16)

    def weight(on_circle: Array) -> Array:
        mean = dt * on_circle.mean(-1)
        return mean.real if np.isrealobj(linear) else mean

    stage = weight((exp(z / 2) - 1) / z)
    first = weight((-4 - z + exp(z) * (4 - 3 * z + z * z)) / z**3)
    middle = weight((2 + z + exp(z) * (z - 2)) / z**3)
    last = weight((-4 - 3 * z - z * z + exp(z) * (4 - z)) / z**3)
    half = exp(dt * linear / 2)
    for i in range(steps):
        n1 = nonlinear(v, i * dt)
        midway = half * v + stage * n1
        n2 = nonlinear(midway, (i + 0.5) * dt)
        n3 = nonlinear(half * v + stage * n2, (i + 0.5) * dt)
        n4 = nonlinear(half * midway + stage * (2 * n3 - n1), (i + 1) * dt)
        v = half * half * v + first * n1 + 2 * middle * (n2 + n3) + last * n4
        yield (i + 1) * dt, v


def periodic_line(
    extent: Range,
    start: Function,
    linear: Function,
    cells: int,
    steps: int,
    advection: float = 0,
    reaction: Function = np.zeros_like,
) -> Solution:
    """Solves u_t = L u - advection u u_x + reaction(u) up to t = 1, where L multiplies mode k by linear(k)."""
    low, high = extent
    k = 2 * pi * np.arange(cells // 2 + 1) / (high - low)

    def nonlinear(modes: Array, t: float) -> Array:
        u = fft.irfft(modes)
        return fft.rfft(reaction(u)) - 0.5j * advection * k * fft.rfft(u * u)

    points, values = scatter(extent, times=np.arange(1, 101) / 100), np.zeros(POINT_COUNT)
    first_modes = fft.rfft(start(np.linspace(low, high, cells, endpoint=False)))
    for t, modes in exponential_steps(first_modes, linear(k), nonlinear, 1 / steps, steps):
        now = abs(points[1] - t) < 1e-9
        if now.any():
            waves = exp(1j * np.outer(points[0, now] - low, k))
            values[now] = (2 * (waves @ modes).real - modes[0].real) / cells
    return Solution("x,t", points, {"u": values})


def burgers(resolution: int) -> Solution:
    return periodic_line(
        WIDE,
        start=lambda x: -sin(pi * x),
        linear=lambda k: -0.01 / pi * k**2,
        advection=1,
        cells=4096 * resolution,
        steps=2500 * resolution,
    )


def allen_cahn(resolution: int) -> Solution:
    return periodic_line(
        WIDE,
        start=lambda x: x * x * cos(pi * x),
        linear=lambda k: -1e-4 * k**2,
        reaction=lambda u: 5 * u - 5 * u * u * u,
        cells=32768 * resolution,
        steps=500 * resolution,
    )


def kdv(resolution: int) -> Solution:
    return periodic_line(
        WIDE,
        start=lambda x: cos(pi * x),
        linear=lambda k: 0.022**2 * 1j * k**3,
        advection=1,
        cells=256 * resolution,
        steps=5000 * resolution,
    )


def kuramoto_sivashinsky(resolution: int) -> Solution:
    return periodic_line(
        (0, 2 * pi),
        start=lambda x: cos(x) * (1 + sin(x)),
        linear=lambda k: 100 * (k**2 / 16**2 - k**4 / 16**4),
        advection=100 / 16,
        cells=512,
        steps=10000 * resolution,
    )


def heat_long(resolution: int) -> Solution:
    """A sine series on the strip up to x = 1/4, which is enough because u is odd about each multiple of 1/4."""
    nx, ny, steps = 24 * (resolution + 1), 96 * (resolution + 1), 2000 * (resolution + 1)
    axes = np.linspace(0, 0.25, nx + 1), np.linspace(0, 1, ny + 1)
    x, y = np.meshgrid(axes[0][1:-1], axes[1][1:-1], indexing="ij")
    linear = -0.001 * pi**2 * ((4 * np.arange(1, nx)[:, None]) ** 2 + np.arange(1, ny) ** 2)
    source = 5 * sin(4 * pi * x) * sin(2 * pi * y)

    def nonlinear(modes: Array, t: float) -> Array:
        return fft.dstn(sin(fft.idstn(modes, 1) ** 2) * (1 + 2 * sin(pi * t / 4)) * source, 1)

    history = exponential_steps(fft.dstn(sin(4 * pi * x) * sin(3 * pi * y), 1), linear, nonlinear, 100 / steps, steps)
    frames = ((t, np.pad(fft.idstn(modes, 1), 1)) for t, modes in history if abs(t - round(t)) < 1e-9)
    points = scatter(UNIT, UNIT, times=np.arange(1, 101))
    in_strip = np.vstack([points[0] % 0.25, points[1:]])
    return Solution("x,y,t", points, {"u": np.sign(sin(4 * pi * points[0])) * sample_frames(in_strip, frames, axes)})


def gray_scott(resolution: int) -> Solution:
    """A Fourier series in two dimensions, for both species at once."""
    cells, steps = 128 * (resolution + 2), 100 * (resolution + 1)
    axis, k = np.linspace(*WIDE, cells + 1), pi * fft.fftfreq(cells, 1 / cells)
    x, y = np.meshgrid(axis[:-1], axis[:-1], indexing="ij")
    linear = -np.array([1e-5, 5e-6])[:, None, None] * (k[:, None] ** 2 + k[: cells // 2 + 1] ** 2)

    def nonlinear(modes: Array, t: float) -> Array:
        u, v = fft.irfft2(modes)
        return fft.rfft2([0.04 * (1 - u) - u * v * v, u * v * v - 0.1 * v])

    start = [1 - exp(-80 * ((x + 0.05) ** 2 + (y + 0.02) ** 2)), exp(-80 * ((x - 0.05) ** 2 + (y - 0.02) ** 2))]
    history = exponential_steps(fft.rfft2(start), linear, nonlinear, 200 / steps, steps)
    frames = [(t, fft.irfft2(modes)) for t, modes in history if abs(t / 10 - round(t / 10)) < 1e-9]
    points = scatter(WIDE, WIDE, times=np.arange(1, 21) * 10)

    def species(index: int) -> Array:
        return sample_frames(points, ((t, np.pad(both[index], (0, 1), "wrap")) for t, both in frames), (axis, axis))

    return Solution("x,y,t", points, {"u": species(0), "v": species(1)})
