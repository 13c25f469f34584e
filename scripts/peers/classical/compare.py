"""Times gopinn against the classical solvers in this folder, at equal error and at the error that the suite needs.

    micromamba create -y -p fem -c conda-forge scikit-fem python-gmsh
    fem/bin/python scripts/peers/classical/compare.py --gopinn bin/gopinn [NAME...] [-- flags of gopinn solve]
    fem/bin/python scripts/peers/classical/compare.py --tabulate [NAME...]

Every time is that of a whole process, with imports and meshing. The error of each script at each level is kept in
levels.json, so no time goes on searching for a level. Run --tabulate after changing a script.
"""

import argparse
import json
import math
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

from scoring import SUITE, errors, parse_csv, read_reference

HERE = Path(__file__).resolve().parent
LEVELS_FILE = HERE / "levels.json"
FOLDERS = {
    "poisson-holes": "hard",
    "poisson-boltzmann": "hard",
    "cavity": "hard",
    "back-step": "hard",
    "heat-exchanger": "hard",
    "laser": "everyday",
    "dosing": "everyday",
    "robertson": "everyday",
}
MEASURES = {"hard": "l2", "everyday": "spread"}
NEAR_BEST = 1.5  # errors within this factor of a script's best are taken to be the reference's own

HEADER = """\
| Problem | gopinn's error | Seconds | Matching level | Error | Seconds | Ratio | Needed | Level | Error | Seconds | Ratio |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""  # noqa: E501
LEGEND = """
Errors are `l2` for the hard suite, and `spread` for the everyday one. A ratio is gopinn's seconds over the script's,
so gopinn is the faster below 1. The matching level is the lowest that is as accurate as gopinn, or as the reference
can tell. Where gopinn misses the needed error, the second ratio is in brackets, and is left out of its mean."""


@dataclass
class Timing:
    error: float
    seconds: float


def timed(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    return done, time.perf_counter() - start


def run_script(name: str, level: int) -> tuple[dict[str, float], float]:
    """Gives what a classical script prints, and its seconds."""
    done, seconds = timed([sys.executable, str(HERE / f"{name}.py"), str(level)])
    if done.returncode != 0:
        sys.exit(f"{name}.py failed at level {level}:\n{done.stderr}")
    return json.loads(done.stdout), seconds


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tabulate(name: str) -> list[float]:
    """Runs a script at every level, and gives its errors."""
    measure = MEASURES[FOLDERS[name]]
    found: list[float] = []
    while True:
        before = children_cpu_seconds()
        printed, _ = run_script(name, len(found))
        cpu = children_cpu_seconds() - before
        print(f"{name} {len(found)}: {measure} {printed[measure]:.1e} in {cpu:.2f} CPU seconds", flush=True)
        found.append(float(f"{printed[measure]:.3g}"))
        if len(found) == printed["levels"]:
            return found


def time_script(name: str, level: int, repeats: int) -> Timing:
    runs = [run_script(name, level) for _ in range(repeats)]
    return Timing(runs[0][0][MEASURES[FOLDERS[name]]], statistics.median(seconds for _, seconds in runs))


def score_model(gopinn: str, model: Path, problem: str) -> dict[str, float]:
    """Scores a trained model at the reference's points."""
    done, _ = timed([gopinn, "predict", str(model), str(SUITE / f"{problem}.ref.csv")])
    if done.returncode != 0:
        raise RuntimeError(f"gopinn predict failed: {done.stderr.strip()}")
    predicted, reference = parse_csv(done.stdout), read_reference(problem)
    fields = tomllib.loads((SUITE / f"{problem}.toml").read_text())["fields"]
    return errors({name: predicted[name] for name in fields if name in reference}, reference)


def time_gopinn(gopinn: str, name: str, flags: list[str], repeats: int) -> Timing:
    """Gives the median error and the median seconds. A model is scored even if gopinn does not call it solved."""
    problem, runs = f"{FOLDERS[name]}/{name}", []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch) / "run"
            model = out / "model.safetensors"
            command = [gopinn, "solve", str(SUITE / f"{problem}.toml"), "--out", str(out), "--json", *flags]
            done, seconds = timed(command)
            if not model.exists():
                raise RuntimeError(f"gopinn solve wrote no model: {done.stderr.strip()}")
            if done.returncode != 0:
                print(f"{name}: gopinn solve exited with {done.returncode}", file=sys.stderr)
            error = score_model(gopinn, model, problem)[MEASURES[FOLDERS[name]]]
        if not math.isfinite(error):
            raise RuntimeError("gopinn's fields are not finite at every point of the reference")
        runs.append(Timing(error, seconds))
    return Timing(statistics.median(run.error for run in runs), statistics.median(run.seconds for run in runs))


def lowest_level(level_errors: list[float], wanted: float) -> int:
    """Gives the lowest level whose error is at most `wanted`."""
    return next(level for level, error in enumerate(level_errors) if error <= wanted)


def compare(gopinn: str, names: list[str], table: dict[str, list[float]], flags: list[str], repeats: int) -> bool:
    """Prints the table, and tells whether gopinn gave an answer to every problem."""
    matching_ratios, needed_ratios = [], []
    print(HEADER, flush=True)
    for name in names:
        try:
            ours = time_gopinn(gopinn, name, flags, repeats)
        except RuntimeError as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            print(f"| {name} | failed |" + " |" * 10, flush=True)
            continue
        needed = json.loads((SUITE / FOLDERS[name] / "needed.json").read_text())[name]
        if min(table[name]) > needed:
            sys.exit(f"no level of {name}.py reaches the needed error, {needed:.1e}: add a finer one")
        matching = lowest_level(table[name], max(ours.error, NEAR_BEST * min(table[name])))
        enough = lowest_level(table[name], needed)
        theirs = {level: time_script(name, level, repeats) for level in {matching, enough}}
        ratios = {level: ours.seconds / timing.seconds for level, timing in theirs.items()}
        cells = {level: f"{level} | {timing.error:.1e} | {timing.seconds:.2f}" for level, timing in theirs.items()}

        matching_ratios.append(ratios[matching])
        if ours.error <= needed:
            needed_ratios.append(ratios[enough])
        last = f"{ratios[enough]:.2f}" if ours.error <= needed else f"({ratios[enough]:.2f})"
        print(
            f"| {name} | {ours.error:.1e} | {ours.seconds:.2f} | {cells[matching]} | {ratios[matching]:.2f} "
            f"| {needed:.1e} | {cells[enough]} | {last} |",
            flush=True,
        )
    first_mean, second_mean = (
        f"{statistics.geometric_mean(found):.2f} (of {len(found)})" if found else ""
        for found in (matching_ratios, needed_ratios)
    )
    print(f"| Geometric mean | | | | | | {first_mean} | | | | | {second_mean} |\n{LEGEND}")
    return len(matching_ratios) == len(names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default, all of {', '.join(FOLDERS)}")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--gopinn", metavar="BINARY", help="the build to compare")
    job.add_argument("--tabulate", action="store_true", help="run every level, and rewrite levels.json")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each, of which the median counts (default 3)")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options, flags = parser.parse_intermixed_args(words[:split]), words[split + 1 :]
    if unknown := [name for name in options.names if name not in FOLDERS]:
        parser.error(f"no script solves {', '.join(unknown)}; the names are {', '.join(FOLDERS)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.gopinn is not None and shutil.which(options.gopinn) is None:
        parser.error(f"{options.gopinn} is not a program")

    names = options.names or list(FOLDERS)
    table = json.loads(LEVELS_FILE.read_text()) if LEVELS_FILE.exists() else {}
    if options.tabulate:
        table |= {name: tabulate(name) for name in names}
        rows = ",\n".join(f'  "{name}": {json.dumps(found)}' for name, found in table.items())
        LEVELS_FILE.write_text(f"{{\n{rows}\n}}\n")
    elif missing := [name for name in names if name not in table]:
        sys.exit(f"levels.json lacks {', '.join(missing)}: run with --tabulate")
    elif not compare(options.gopinn, names, table, flags, options.repeats):
        sys.exit(1)


if __name__ == "__main__":
    main()
