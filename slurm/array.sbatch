#!/bin/bash
# One shard of a sweep. slurm/submit starts it as a job array.
#SBATCH --job-name=graphveil
#SBATCH --ntasks=4
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@90
#SBATCH --requeue
#SBATCH --open-mode=append

frozen=${1:?start this with slurm/submit}
# shellcheck source=slurm/launch.sh
source "$frozen/launch.sh"
sweep_and_requeue --shard "$SLURM_ARRAY_TASK_ID/${shards:?}"
