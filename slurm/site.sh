# shellcheck shell=bash disable=SC2034
# Everything that is particular to your cluster. Edit this file, or name a copy in GRAPHVEIL_SITE.

account=""
partition=""

# For a build against the cluster's own modules, as in (gcc openmpi petsc). A build by ./run needs none.
modules=()

# It has to belong to the MPI that graphveil was built with. With the cluster's own MPI, (srun) may be the one.
launcher=(mpirun --bind-to none)

# A job gives up after this many starts in a row in which no task ended and no checkpoint was saved.
most_idle_starts=5
