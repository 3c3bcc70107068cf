#!/usr/bin/env bash
# Times copies of a fixed amount of work with the shell's own clock, to hold a sweep's totals against.
#
#     stopwatch.sh processes|mps COPIES ITERATIONS [GPUBENCH OPTIONS...]
#
# Prints iterations a second, all copies together. Start-up is left out by also timing a run that has
# ITERATIONS fewer. No figure that gpubench reports is used.
set -euo pipefail
if (($# < 3)) || [[ ! "$1 $2 $3" =~ ^(processes|mps)\ [1-9][0-9]*\ [1-9][0-9]+$ ]]; then
    echo "usage: $0 processes|mps COPIES ITERATIONS [GPUBENCH OPTIONS...], with at least 10 iterations" >&2
    exit 2
fi
export LC_ALL=C # bash writes the time with the locale's decimal mark, and awk stops reading at a comma
mode=$1 copies=$2 iterations=$3
shift 3
options=("$@")

folder=$(mktemp -d)
# In both modes, so that plain processes do not join the site's daemon.
export CUDA_MPS_PIPE_DIRECTORY=$folder CUDA_MPS_LOG_DIRECTORY=$folder
finish() {
    [[ $mode != mps ]] || echo quit | nvidia-cuda-mps-control || true
    rm -rf "$folder"
}
trap finish EXIT
[[ $mode != mps ]] || nvidia-cuda-mps-control -d

# Prints the seconds until the last copy has ended.
time_copies() {
    local start=$EPOCHREALTIME pids=() pid i status=0
    for ((i = 0; i < copies; i++)); do
        gpubench "${options[@]}" --iterations "$1" --warmup 0 --no-telemetry --quiet --csv "$folder/runs.csv" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || status=$?
    done
    ((status == 0)) || return "$status"
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

# Even the short run must outlast the stagger of the copies' starts, or they would not overlap in it.
few=$((iterations / 5))
time_copies 1 >/dev/null # starts the MPS server, and fills the page cache
short_s=$(time_copies "$few")
long_s=$(time_copies $((few + iterations)))
awk -v work=$((copies * iterations)) -v short="$short_s" -v long="$long_s" 'BEGIN { print work / (long - short) }'
