"""Robertson's stiff kinetics, by LSODA with the exact Jacobian and a tolerance scaled to each species."""

import numpy as np
from scipy.integrate import solve_ivp
from scoring import Array, Columns, run

SCALES = np.array([1e-2, 1e-6, 1e-2])  # below these amounts, the tolerance is absolute
TOLERANCES = [1e-3 / 3**level for level in range(22)]


def rates(t: float, amounts: Array) -> list[float]:
    a, b, c = amounts
    return [-0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * c - 3e7 * b * b, 3e7 * b * b]


def jacobian(t: float, amounts: Array) -> Array:
    _, b, c = amounts
    return np.array([[-0.04, 1e4 * c, 1e4 * b], [0.04, -1e4 * c - 6e7 * b, -1e4 * b], [0, 6e7 * b, 0]])


def solve(tolerance: float, points: Array) -> Columns:
    found = solve_ivp(
        rates, (0, 100), [1, 0, 0], "LSODA", t_eval=points[0], jac=jacobian, rtol=tolerance, atol=tolerance * SCALES
    )
    return dict(zip("abc", found.y, strict=True))


if __name__ == "__main__":
    run("everyday/robertson", "t", TOLERANCES, solve)
