#!/bin/bash
# One shard of a sweep for each task of a Slurm job array. A task that nears its time limit stops,
# keeps its work and queues itself again. See docs/clusters.md.
#
#   sbatch --array=0-15 --time=4:00:00 --cpus-per-task=8 scripts/sweep.sbatch FOLDER FAMILY... [OPTION]...
#
#SBATCH --job-name=grundy-sweep
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append
set -u

folder=${1:?name a folder for the shards, and then the arguments of grundy sweep}
shift
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array=0-LAST}
# To run single shards again, set SHARDS to the size of the first array.
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
mkdir -p "$folder"

# The shell handles signals only while it waits, so the sweep runs in the background.
"${GRUNDY:-grundy}" sweep "$@" --shard "$shard/$shards" -o "$folder/shard-$shard.csv" &
sweep=$!
out_of_time=false
trap 'out_of_time=true; kill -TERM "$sweep"' USR1
wait "$sweep"
status=$?
if $out_of_time; then
    # The signal ended the first wait, not the sweep.
    wait "$sweep"
    status=$?
    if [ "$status" -eq 143 ]; then
        exec scontrol requeue "${SLURM_ARRAY_JOB_ID}_$shard"
    fi
fi
exit "$status"
