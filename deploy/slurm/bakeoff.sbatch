#!/bin/sh
# A whole run as one Slurm job, for sites that allow no long process on a login node: a coordinator
# on the first node, and a worker in each task.
#
#   sbatch --ntasks=8 --cpus-per-task=16 --time=2:00:00 bakeoff.sbatch study [coordinator's flags]
#
# After a time limit, submit it again to resume. Set BAKEOFF to the executable if it is not on the
# PATH, and BAKEOFF_ALLOW_PYTHON=1 for Python models.
#
#SBATCH --job-name=bakeoff
set -eu

bakeoff=${BAKEOFF:-bakeoff}
# Two jobs on one node must not meet on one port.
port=${BAKEOFF_PORT:-$((20000 + SLURM_JOB_ID % 10000))}

# The token travels in the environment, which other users cannot read.
unset BAKEOFF_TOKEN_FILE
BAKEOFF_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export BAKEOFF_TOKEN

srun --export=ALL --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    "$bakeoff" worker --connect "http://$(hostname):$port" --give-up-after 1m &

# The job takes the coordinator's exit status, and its end stops any worker that is left.
# The database is probably on a network file system, where SQLite's write-ahead log is not safe.
export BAKEOFF_JOURNAL="${BAKEOFF_JOURNAL:-delete}"
exec "$bakeoff" coordinator --listen "0.0.0.0:$port" "$@"
