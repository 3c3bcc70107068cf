#!/usr/bin/env bash
# Times copies of a fixed amount of work with the shell's own clock, to hold a sweep's totals against.
#
#     stopwatch.sh processes|mps COPIES ITERATIONS [GPUBENCH OPTIONS...]
#
# Prints iterations a second, all copies together. Start-up is left out by also timing a run that has
# ITERATIONS fewer. No figure that gpubench reports is used.
set -euo pipefail
mode=$1 copies=$2 iterations=$3
shift 3
options=("$@")

folder=$(mktemp -d)
finish() {
    [[ $mode != mps ]] || echo quit | nvidia-cuda-mps-control
    rm -rf "$folder"
}
if [[ $mode == mps ]]; then
    export CUDA_MPS_PIPE_DIRECTORY=$folder CUDA_MPS_LOG_DIRECTORY=$folder
    nvidia-cuda-mps-control -d
fi
trap finish EXIT

# Prints the seconds until the last copy has ended.
time_copies() {
    local start=$EPOCHREALTIME pids=() pid i
    for ((i = 0; i < copies; i++)); do
        gpubench "${options[@]}" --iterations "$1" --warmup 0 --no-telemetry --quiet --csv "$folder/runs.csv" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || return
    done
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

# Even the short run must outlast the stagger of the copies' starts, or they would not overlap in it.
few=$((iterations / 5))
time_copies 1 >/dev/null # starts the MPS server, and fills the page cache
short_s=$(time_copies "$few")
long_s=$(time_copies $((few + iterations)))
awk -v work=$((copies * iterations)) -v short="$short_s" -v long="$long_s" 'BEGIN { print work / (long - short) }'
