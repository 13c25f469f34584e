"""Repeated infusions of a drug, by the Runge-Kutta method of Dormand and Prince, restarted at each switch."""

from itertools import pairwise

import numpy as np
from scipy.integrate import solve_ivp
from scoring import Array, Columns, run

VOLUME, ELIMINATION, DOSE, DURATION, PERIOD, END = 40, 0.1, 500, 5 / 60, 12, 72
TOLERANCES = [1e-3 / 2.5**level for level in range(17)]


def slope(t: float, concentration: Array, rate: float) -> Array:
    return rate / VOLUME - ELIMINATION * concentration


def solve(tolerance: float, points: Array) -> Columns:
    (times,) = points
    switches = [start + offset for start in range(0, END, PERIOD) for offset in (0, DURATION)] + [END]
    concentration, values = [0.0], np.zeros_like(times)
    for index, (start, end) in enumerate(pairwise(switches)):
        rate = DOSE / DURATION if index % 2 == 0 else 0
        leg = solve_ivp(
            slope, (start, end), concentration, args=(rate,), rtol=tolerance, atol=tolerance, dense_output=True
        )
        concentration, within = leg.y[:, -1], (start <= times) & (times <= end)
        if within.any():
            values[within] = leg.sol(times[within])[0]
    return {"c": values}


if __name__ == "__main__":
    run("everyday/dosing", "t", TOLERANCES, solve)
