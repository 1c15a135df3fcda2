# What the job scripts share. See docs/clusters.md.

program=$HAILPINN_HOME/build/hailpinn
tools=$HAILPINN_HOME/.env/bin # mpirun and Python
if [[ -f $HAILPINN_HOME/jobs/installed.sh ]]; then source "$HAILPINN_HOME/jobs/installed.sh"; fi
HAILPINN=${HAILPINN:-$program}

# Runs `hailpinn run ARGUMENTS...` on all tasks. If SLURM's warning of the time limit stops it, the
# job goes back in the queue. A full disk also gives status 75, but must not come back for ever.
run_and_requeue() {
  local step='' warned='' status=0 job=$SLURM_JOB_ID
  # One task of an array shares its number with the whole array.
  if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID; fi
  trap 'warned=yes; kill -USR1 "$step" || true' USR1
  trap : TERM # the ranks get it too, and need a moment to save

  # --wait ends the other ranks if one dies.
  srun --mpi="${HAILPINN_MPI:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --wait=60 \
    "$HAILPINN" run "$@" &
  step=$!
  # A trapped signal cuts `wait` short.
  while kill -0 "$step" 2>/dev/null; do wait "$step" || true; done
  wait "$step" || status=$?

  if [[ -n $warned && $status -gt 2 ]]; then
    if ((${SLURM_RESTART_COUNT:-0} < ${HAILPINN_MOST_REQUEUES:-100})); then
      echo "requeueing job $job" >&2
      scontrol requeue "$job"
    else
      echo "job $job has used up HAILPINN_MOST_REQUEUES; submit it again to go on" >&2
    fi
  fi
  return "$status"
}
