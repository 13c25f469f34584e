"""The suite's references and measures of error, and the command line that all the classical solvers share."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

type Array = Any
type Columns = dict[str, Array]

SUITE = Path(__file__).resolve().parents[3] / "experiments" / "suite"


def parse_csv(text: str) -> Columns:
    """Reads numbers under a header. An empty cell is NaN."""
    header, *lines = text.splitlines()
    rows = [[float(cell or "nan") for cell in line.split(",")] for line in lines]
    return dict(zip(header.split(","), np.array(rows).T, strict=True))


def read_reference(problem: str) -> Columns:
    """Reads the points and fields of a problem such as "hard/cavity"."""
    return parse_csv((SUITE / f"{problem}.ref.csv").read_text())


def errors(fields: Columns, reference: Columns) -> dict[str, float]:
    """`l2` is the error of all fields over their norm; `spread` is the worst field's over its spread about its mean."""
    wanted = np.array([reference[name] for name in fields])
    misses = np.linalg.norm(np.array(list(fields.values())) - wanted, axis=1)
    spreads = np.linalg.norm(wanted - wanted.mean(axis=1, keepdims=True), axis=1)
    spreads[spreads == 0] = np.sqrt(wanted.shape[1])
    return {"l2": float(np.linalg.norm(misses) / np.linalg.norm(wanted)), "spread": float((misses / spreads).max())}


def run[Setting](
    problem: str, variables: str, levels: Sequence[Setting], solve: Callable[[Setting, Array], Columns]
) -> None:
    """Solves at the level that the command line names, and prints the errors as a line of JSON.

    `solve` gets that level's setting, and the reference's points with a row for each letter of `variables`.
    """
    if len(sys.argv) != 2 or not sys.argv[1].isdecimal() or int(sys.argv[1]) >= len(levels):
        sys.exit(f"usage: {sys.argv[0]} LEVEL, from 0 (coarse) to {len(levels) - 1} (fine)")
    level, reference = int(sys.argv[1]), read_reference(problem)
    fields = solve(levels[level], np.array([reference[name] for name in variables]))
    print(json.dumps({"level": level, "levels": len(levels), **errors(fields, reference)}))
