#!/usr/bin/env bash
# Shares one sweep among the tasks of a Slurm array. -out must be a folder that all nodes see.
#
#   sbatch --array=0-7 --gpus=1 scripts/jobs/slurm.sbatch bin/forward -seeds 5 -out runs
#   bin/forward -seeds 5 -out runs -report
#
# A task that is stopped loses only the run in hand. Submit again to do what is left.
#
#SBATCH --job-name=gopinn
#SBATCH --array=0-3
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail

exec "${@:?give the command to run}" -threads "$SLURM_CPUS_PER_TASK"
