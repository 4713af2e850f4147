# shellcheck shell=bash disable=SC2154
# The body of each batch script. `frozen` is the folder that slurm/submit filled.

# shellcheck source=/dev/null
source "$frozen/settings.sh"
((${#modules[@]} == 0)) || module load "${modules[@]}"

say() { echo "$(date '+%F %T') $*"; }

# The value of a key in the JSON object on standard input.
value_of() { sed -n "s/.*\"$1\":\"\{0,1\}\([0-9a-f]*\).*/\1/p"; }

progress() { "$frozen/graphveil" status "$folder" --json 2>/dev/null | value_of progress; }

# Slurm's warning reaches this shell only, and a shell runs no trap while it waits for a foreground command.
launch() {
  local pid status
  [[ -z ${signalled:-} ]] || return 75
  "${launcher[@]}" "$@" &
  pid=$!
  trap 'kill -USR1 "$pid" 2>/dev/null' USR1 TERM
  [[ -z ${signalled:-} ]] || kill -USR1 "$pid"
  while wait "$pid"; status=$? && kill -0 "$pid" 2>/dev/null; do :; done
  trap : USR1 TERM
  return "$status"
}

sweep_and_requeue() {
  local command=("$frozen/graphveil" sweep "$frozen/job.toml" -o "$folder" "${options[@]}" "$@")
  local tally=$frozen/idle-starts-$SLURM_JOB_ID before status idle
  trap 'signalled=1' USR1 TERM
  before=$(progress)
  say "start $((${SLURM_RESTART_COUNT:-0} + 1)) of job $SLURM_JOB_ID"
  launch "${command[@]}"
  status=$?
  ((status != 0 && status != 2)) || exit "$status"
  # Launchers do not all pass on status 75, and a crash gives any status: ask the folder what is left.
  [[ $("${command[@]}" --dry-run --json | value_of tasks_to_run) != 0 || $status != 1 ]] || exit 1

  idle=0
  [[ $(progress) != "$before" ]] || idle=$(($(cat "$tally" 2>/dev/null || echo 0) + 1))
  if ! echo "$idle" >"$tally" || ((idle >= most_idle_starts)); then
    say "giving up: no progress in $idle starts, or no room on the disk"
    exit 1
  fi
  # A cancelled job is no longer running, and has to stay cancelled. Slurm itself requeues a preempted one.
  if [[ $(squeue --noheader --format '%A %T' --jobs "$SLURM_JOB_ID") == *"$SLURM_JOB_ID RUNNING"* ]]; then
    say "ended with status $status and work left; requeueing"
    scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
  fi
  exit "$status"
}
