#!/bin/bash
# Runs one shard of a sweep in each task of a Slurm job array.
#
#   sbatch --array=0-63 scripts/sweep.sbatch DIR --frames 1000000 [more flags of bench sweep]
#   bench merge DIR/shard-*.csv -o whole.csv
#
# bench must be on the PATH, or named by $BENCH, and DIR on a shared file system.
# If tasks fail or run out of time, submit the whole array again: finished shards
# return at once, and the others resume.
#
#SBATCH --job-name=dot11a-sweep
#SBATCH --array=0-15
#SBATCH --cpus-per-task=1
#SBATCH --time=4:00:00
#SBATCH --requeue
set -euo pipefail

dir=${1:?usage: sbatch sweep.sbatch DIR FLAGS...}
shift
mkdir -p "$dir"
exec "${BENCH:-bench}" sweep "$@" --workers "${SLURM_CPUS_PER_TASK:-1}" -o "$dir/shard-$SLURM_ARRAY_TASK_ID.csv"
