#!/usr/bin/env bash
# Times `gpubench compare` on made-up records of 10,000 and 100,000 rows a side. Needs GNU time, and no GPU.
#
#     compare.sh [GPUBENCH]
#
# Prints the best of three runs for each shape of file:
#     history  800 cases on one card, in runs of five rounds
#     sweep    every row another case
#     retyped  the same, with params that must be respelled: another order, and one left out
#     fleet    16 cases on each card, eight cards a host
set -euo pipefail
gpubench=${1:-gpubench}
sample=$(dirname "$0")/../../tests/records/format-1.csv
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# make_rows SHAPE ROWS SEED: rows with every cell that a GPU's row has, and fresh figures in each.
make_rows() {
    awk -F, -v shape="$1" -v rows="$2" -v seed="$3" '
    function near(value, spread) { return sprintf("%.10g", value * (1 + spread * (rand() - 0.5))) }
    function fill(pairs,    count, item, i) {
        count = split(pairs, item, "|")
        for (i = 1; i < count; i += 2)
            cell[item[i]] = item[i + 1]
    }
    {
        print
        srand(seed)
        fill("format|1|time_utc|2026-01-31T12:00:00Z|label|made up|version|0.1.0|seed|1|affinity|near")
        fill("plan|\"\047--kernel bisect,md --repeat 5 --duration 500ms\"|experiment|solo|scope|tenant|sharing|none")
        fill("tenants|1|tenant|0|devices|1|sms|132|device_name|Example GPU 80GB|pci|0000:3b:00.0|kernel|bisect")
        fill("kernel_revision|1|status|ok|unit|eigenvalues/s|max_error|4.5e-06|driver|580.178.04|cuda|13.0|ecc|on")
        fill("ecc_errors|0|compute_mode|default|numa_node|0|cpus|0-15|sm_clock_mhz|1980|memory_clock_mhz|2619")
        fill("power_limit_w|700|temperature_c|55|pcie_gen|5|pcie_width|16")
        for (row = 0; row < rows; row++) {
            cases = shape == "history" ? 800 : shape == "fleet" ? 16 : rows
            pass = int(row / cases)
            card = shape == "fleet" ? pass : 0
            cell["run_id"] = "run-" seed "-" int(pass / (shape == "fleet" ? 8 : 5))
            cell["round"] = shape == "fleet" ? 1 : pass % 5 + 1
            cell["trial"] = row + 1
            cell["host"] = "node" int(card / 8)
            cell["device"] = "gpu" card % 8
            cell["device_uuid"] = sprintf("GPU-%08d-0000-0000-0000-000000000000", card)
            cell["params"] = "n=" (row % cases + 1) " type=fp32 tol=1e-06 matrix=random"
            if (shape == "retyped")
                cell["params"] = "tol=0.000001 type=fp32 n=" (row + 1)
            cell["throughput"] = speed = near(2.5e7, 0.01)
            cell["ci_low"] = near(0.995 * speed, 0)
            cell["ci_high"] = near(1.005 * speed, 0)
            cell["iterations"] = near(6000, 0.01)
            cell["window_s"] = near(0.5, 0.01)
            cell["time_median_s"] = near(8e-5, 0.01)
            cell["time_p99_s"] = near(9e-5, 0.01)
            cell["power_w"] = near(250, 0.1)
            cell["energy_j"] = near(125, 0.1)
            cell["details"] = "fits_l2=yes gerschgorin_low=-2.85786679 gerschgorin_high=2.88049567 refine_s=" near(2.5e-5, 0.1)
            line = cell[$1]
            for (i = 2; i <= NF; i++)
                line = line "," cell[$i]
            print line
        }
        exit
    }' "$sample"
}

printf '%-8s %7s %8s %7s %10s\n' shape rows seconds cpu_s memory_MB
for shape in history sweep retyped fleet; do
    for rows in 10000 100000; do
        make_rows "$shape" "$rows" 1 >"$folder/base.csv"
        make_rows "$shape" "$rows" 2 >"$folder/new.csv"
        rm -f "$folder/times"
        for _ in 1 2 3; do
            env time -a -o "$folder/times" -f '%e %U %S %M' \
                "$gpubench" compare "$folder/base.csv" "$folder/new.csv" >"$folder/output"
        done
        sort -n "$folder/times" | awk -v shape="$shape" -v rows="$rows" \
            'NR == 1 { printf "%-8s %7d %8.2f %7.2f %10.0f\n", shape, rows, $1, $2 + $3, $4 * 1024 / 1e6 }'
    done
done
