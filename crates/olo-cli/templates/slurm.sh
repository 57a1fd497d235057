#!/bin/bash
# Runs an olo experiment as a Slurm job array, and merges the shards when they end:
#
#     bash THIS_SCRIPT EXPERIMENT FOLDER SHARDS [OPTIONS OF SBATCH...]
#     bash job.sh study.toml results 16 --time=2:00:00 --cpus-per-task=8
#
# FOLDER, which every node must see, gets the results, and FOLDER/shards each shard's work and log.
# If a job is stopped, the same command continues it. Set OLO if `olo` is not on the nodes' PATH,
# and OLO_ALLOW_COMMANDS=1 if the experiment names programs that you want it to start.
#
#SBATCH --job-name=olo
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
set -euo pipefail

olo=${OLO:-olo}
run=("$olo" run ${OLO_ALLOW_COMMANDS:+--allow-commands})
usage="usage: bash $0 EXPERIMENT FOLDER SHARDS [OPTIONS OF SBATCH...]"
experiment=${1:?$usage}
folder=${2:?$usage}
shards=${3:-${SLURM_ARRAY_TASK_COUNT:?$usage}}

if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    # One task of the array. olo takes its number of threads from SLURM_CPUS_PER_TASK.
    shard=$SLURM_ARRAY_TASK_ID
    exec "${run[@]}" "$experiment" --shard "$shard/$shards" --out "$folder/shards/$shard"
elif [[ ${4:-} == merge ]]; then
    exec "$olo" merge "$folder"/shards/*/ --out "$folder"
fi

[[ $shards =~ ^[1-9][0-9]*$ ]] || { echo "$usage" >&2; exit 2; }
shift 3
"${run[@]}" "$experiment" --check
mkdir -p -- "$folder/shards"
logs=${folder//%/%%} # sbatch reads % as a pattern
array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$logs/shards/%a.log" \
    --open-mode=append "$@" "$0" "$experiment" "$folder" "$shards")
array=${array%%;*}

# After any ending, so that the log of the merge names the shards that did not finish.
merge=$(sbatch --parsable --job-name=olo-merge --dependency="afterany:$array" \
    --output="$logs/merge.log" "$@" "$0" "$experiment" "$folder" "$shards" merge)
echo "Submitted the array $array and the merge ${merge%%;*}, which will write $folder/merge.log."
