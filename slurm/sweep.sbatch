#!/bin/bash
# A sweep in one allocation. slurm/submit starts it.
#SBATCH --job-name=graphveil
#SBATCH --ntasks=32
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@90
#SBATCH --requeue
#SBATCH --open-mode=append

frozen=${1:?start this with slurm/submit}
# shellcheck source=slurm/launch.sh
source "$frozen/launch.sh"
sweep_and_requeue --shard 0/1
