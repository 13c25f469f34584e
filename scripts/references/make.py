"""Makes the hard suite's references by classical methods: NAME.ref.csv, and NAME.csv for a table or readings.

    micromamba create -y -p fem -c conda-forge scikit-fem matplotlib-base python-gmsh pyamg
    fem/bin/python scripts/references/make.py [--out FOLDER] [NAME...]

Each solver runs at two resolutions, and the finer is written. The distance between the two is printed: the
reference's own error is less than that.
"""

import argparse
import time
from pathlib import Path

import closed_forms
import differences
import diffusion
import flows
import numpy as np
import spectral
from sampling import Columns, Solver

HARD_SUITE = Path(__file__).resolve().parents[2] / "experiments" / "suite" / "hard"

SOLVERS: dict[str, Solver] = {
    "allen-cahn": spectral.allen_cahn,
    "back-step": flows.back_step,
    "burgers": spectral.burgers,
    "cavity": flows.cavity,
    "cavity-1000": flows.cavity_1000,
    "gray-scott": spectral.gray_scott,
    "heat-5d": closed_forms.heat_5d,
    "heat-exchanger": diffusion.heat_exchanger,
    "heat-long": spectral.heat_long,
    "heat-multiscale": closed_forms.heat_multiscale,
    "heat-varying": differences.heat_varying,
    "inverse-heat": closed_forms.inverse_heat,
    "inverse-poisson": closed_forms.inverse_poisson,
    "kdv": spectral.kdv,
    "kuramoto-sivashinsky": spectral.kuramoto_sivashinsky,
    "poisson-3d": diffusion.poisson_3d,
    "poisson-5d": closed_forms.poisson_5d,
    "poisson-boltzmann": diffusion.poisson_boltzmann,
    "poisson-holes": diffusion.poisson_holes,
    "poisson-patchwork": diffusion.poisson_patchwork,
    "wave": closed_forms.wave,
    "wave-long": closed_forms.wave_long,
    "wave-uneven": differences.wave_uneven,
}


def write_csv(path: Path, columns: Columns) -> None:
    rows = np.column_stack(list(columns.values()))
    np.savetxt(path, rows, fmt="%.10g", delimiter=",", header=",".join(columns), comments="")


def make(name: str, folder: Path) -> None:
    start = time.perf_counter()
    coarse = SOLVERS[name](1)
    middle = time.perf_counter()
    fine = SOLVERS[name](2)
    end = time.perf_counter()

    write_csv(folder / f"{name}.ref.csv", dict(zip(fine.variables.split(","), fine.points, strict=True)) | fine.fields)
    if fine.data:
        write_csv(folder / f"{name}.csv", fine.data)
    before, after = (np.array(list(solution.fields.values())) for solution in (coarse, fine))
    moved = np.linalg.norm(after - before) / np.linalg.norm(after)
    print(f"{name}: moved by {moved:.0e}, {middle - start:.1f} s and {end - middle:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the problems; all of them by default")
    parser.add_argument("--out", type=Path, default=HARD_SUITE, metavar="FOLDER", help="default experiments/suite/hard")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in SOLVERS]:
        parser.error(f"no problem is called {', '.join(unknown)}; the names are {', '.join(SOLVERS)}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names or SOLVERS:
        make(name, options.out)


if __name__ == "__main__":
    main()
