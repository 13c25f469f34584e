#!/usr/bin/env bash
# Solves one problem for several values of a definition, one in each task of a Slurm array. Submit it from a folder
# that all nodes see, with gopinn on the PATH:
#
#   sbatch scripts/jobs/study.sbatch
#
#SBATCH --job-name=gopinn-study
#SBATCH --array=0-3
#SBATCH --cpus-per-task=2
#SBATCH --time=00:10:00
#SBATCH --requeue
set -euo pipefail

radii=(0.01 0.02 0.03 0.04)
radius=${radii[$SLURM_ARRAY_TASK_ID]}
exec gopinn solve examples/bracket.toml --set "radius=$radius" --out "runs/radius-$radius" --force --threads "$SLURM_CPUS_PER_TASK"
