#!/bin/bash
# PPDA cells that each take all the ranks, and carry on from a checkpoint after a requeue. slurm/submit starts it.
#SBATCH --job-name=graphveil
#SBATCH --ntasks=16
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@90
#SBATCH --requeue
#SBATCH --open-mode=append

frozen=${1:?start this with slurm/submit}
# shellcheck source=slurm/launch.sh
source "$frozen/launch.sh"
sweep_and_requeue --set "ranks=$SLURM_NTASKS"
