#!/usr/bin/env bash
# Measures `gpubench batch` and `--beside` on the PyTorch programs in jobs/, each against doing the same by hand.
#
#     jobs.sh FOLDER small [WIDTH...]   40 small trainings, against MPS with xargs -P WIDTH (16, 8 and 4)
#     jobs.sh FOLDER full               4 jobs that each fill the card, against running them in turn
#     jobs.sh FOLDER memory             12 trainings, of which 4 come to need 55% of the card's memory
#     jobs.sh FOLDER beside [LIMIT]     a service with a p99 of at most LIMIT (3.5) ms beside a loop of products,
#                                       and then the verdict's own lines, twice
#
# gpubench must be on PATH, and the card idle. DEVICE picks another than GPU 0, PYTHON another interpreter than
# python3, JOBS another number of jobs, and ROUNDS more rounds of `beside`. Records and logs go to FOLDER/PART, which
# must be new. It fails if a job does, a batch misses its aim, or a figure by hand is further than TOLERANCE_PCT (10)
# from the verdict's. If no setting keeps the limit, the nearest is run by hand.
set -euo pipefail
if [[ ! ${2:-} =~ ^(small|full|memory|beside)$ ]]; then
    echo "usage: $0 FOLDER small [WIDTH...] | full | memory | beside [LIMIT]" >&2
    exit 2
fi
export LC_ALL=C # bash writes the time with the locale's decimal mark, and awk stops reading at a comma
programs=$(realpath "$(dirname "$0")/jobs")
folder=$1/$2 part=$2
shift 2
export PYTHON=${PYTHON:-python3} PROGRAMS=$programs

# Programs must still be found from the folder of records. Links stay, since a virtual environment's python is one.
anchor_paths() {
    local entry entries search=
    IFS=: read -ra entries <<<"$PATH:"
    for entry in "${entries[@]}"; do
        [[ $entry == /* ]] || entry=$PWD/$entry
        search+=${search:+:}$entry
    done
    PATH=$search
    [[ $PYTHON != [^/]*/* ]] || PYTHON=$PWD/$PYTHON
}

# timed NAME COMMAND...: adds a line of its seconds and that name to the file `times`.
timed() {
    local start=$EPOCHREALTIME
    "${@:2}"
    awk -v start="$start" -v end="$EPOCHREALTIME" -v name="$1" 'BEGIN { printf "%.2f s  %s\n", end - start, name }' |
        tee -a times
}

# A new folder for the pipes keeps plain processes from joining the site's daemon.
# A run that has outlasted an earlier one cannot be the best, so it starts no more jobs, and counts those it left out.
by_hand() (
    local mode=$1 width=$2 pipes
    pipes=$(mktemp -d)
    export CUDA_VISIBLE_DEVICES=$uuid CUDA_MPS_PIPE_DIRECTORY=$pipes CUDA_MPS_LOG_DIRECTORY=$pipes
    trap '[[ $mode != mps ]] || echo quit | nvidia-cuda-mps-control; rm -rf "$pipes"' EXIT
    [[ $mode != mps ]] || nvidia-cuda-mps-control -d
    touch times left-out
    LAST_START=$(awk -v now="$EPOCHSECONDS" 'NR == 1 || $1 < best { best = $1 }
        END { printf "%.0f", NR ? now + best + 2 : 2 * now }' times)
    export LAST_START OMP_NUM_THREADS=$((($(nproc) + width - 1) / width))
    # shellcheck disable=SC2016
    xargs -d '\n' -n 1 -P "$width" sh -c \
        'if [ "$(date +%s)" -le "$LAST_START" ]; then eval "$0"; else echo "$0" >>left-out; fi' <jobs.txt >>by-hand.log
    [[ ! -s left-out ]] || echo "The next run was cut short, with $(wc -l <left-out) jobs not started."
    rm left-out
)

run_batch() {
    timed "gpubench batch" gpubench batch jobs.txt --devices "$uuid" --csv batch.csv
}

# Holds the last of the times, which is the batch's, to this multiple of the best of the others.
judge_times() {
    awk -v most="$1" '
    NR > 1 && (best == "" || last < best) { best = last }
    { last = $1 }
    END {
        printf "gpubench batch took %.3f times the best by hand; the aim is at most %s\n", last / best, most
        exit !(last / best <= most)
    }' times
}

# The shell that runs a line expands the two variables, so their values may hold anything.
job_line() {
    echo "\"\$PYTHON\" \"\$PROGRAMS/$1\" ${*:2}"
}

measure_small() {
    local seed width
    (($#)) || set -- 16 8 4
    for seed in $(seq "${JOBS:-40}"); do job_line train.py --seed "$seed"; done >jobs.txt
    for width; do
        timed "MPS and xargs -P $width" by_hand mps "$width"
    done
    run_batch
    judge_times 1.25
}

measure_full() {
    for _ in $(seq "${JOBS:-4}"); do job_line products.py --lines 20; done >jobs.txt
    timed "in turn" by_hand processes 1
    run_batch
    judge_times 1.03
}

# The batch's exit status says whether every job was done.
measure_memory() {
    local seed
    for seed in $(seq "${JOBS:-12}"); do
        job_line train.py --seed "$seed" --hold "$( ((seed % 3)) && echo 0 || echo 0.55)"
    done >jobs.txt
    run_batch
}

# write_program NAME LINE
write_program() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# The cell under this heading, in the row of the setting that setting.txt names.
verdict_figure() {
    awk -F '  +' -v heading="$1" '
    sub(/^Best[^:]*: /, "") { sub(/\..*/, ""); setting = $0; next }
    $1 == "Setting" { for (i = 1; i <= NF; i++) if ($i == heading) column = i }
    column && $1 == setting { sub(/ .*/, "", $column); print $column; exit }' setting.txt
}

# As in the verdict, the products count from the service's start to its end.
judge_by_hand() {
    awk -v want_ms="$(verdict_figure Job)" -v want_rate="$(verdict_figure Neighbour)" -v most_pct="${TOLERANCE_PCT:-10}" '
    function agrees(got, want) { return want > 0 && (got / want - 1) ^ 2 <= (most_pct / 100) ^ 2 }
    /^starting/ { is_serving = 1 }
    /products\/s/ && is_serving { sum += $1; count++ }
    /p99/ { p99_ms = $5; is_serving = 0 }
    END {
        rate = count ? sum / count : 0
        agree = agrees(p99_ms, want_ms) && agrees(rate, want_rate)
        printf "by hand: p99 %s ms against %s, and %.1f products/s against %s: %swithin %s%%\n",
            p99_ms, want_ms, rate, want_rate, agree ? "" : "NOT ", most_pct
        exit !agree
    }' "$1"
}

# The two programs have the names that `gpubench show` gives to commands, so its lines can be run too.
measure_beside() {
    local try status=0
    write_program your_job "echo starting; exec $(job_line serve.py --requests 700)"
    write_program your_neighbour "exec $(job_line products.py)"
    gpubench --devices "$uuid" --csv beside.csv --repeat "${ROUNDS:-1}" --metric 'p99 ([0-9.]+)' --metric-unit ms \
        --lower-is-better --limit "${1:-3.5}" --beside ./your_neighbour \
        --beside-metric '([0-9.]+) products/s' --beside-percent 40,60,80 -- ./your_job | tee verdict.txt
    cp verdict.txt setting.txt
    if ! grep -q '^Best' verdict.txt; then # without a limit, the lines are those of the nearest setting
        sed -E 's/limit=[^ ,"]*//' beside.csv >no-limit.csv
        gpubench show no-limit.csv >setting.txt
    fi
    sed -n '/^Best/,$s/^    //p' setting.txt >lines.sh
    for try in 1 2; do
        bash -e lines.sh >"by-hand-$try.log"
        judge_by_hand "by-hand-$try.log" || status=1
    done
    return "$status"
}

anchor_paths
uuid=$(gpubench devices --devices "${DEVICE:-0}" --uuids)
mkdir -p "$(dirname "$folder")"
mkdir "$folder"
cd "$folder"
# Whichever went first would otherwise pay for reading PyTorch from the disk.
CUDA_VISIBLE_DEVICES=$uuid "$PYTHON" "$programs/train.py" --steps 1 >/dev/null
"measure_$part" "$@"
