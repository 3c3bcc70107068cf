#!/usr/bin/env bash
# Measures the figures of docs/performance.md on GPU 0, and writes the records of results/reference/.
#
#     reference.sh FOLDER PREFIX [PART...]
#
# gpubench and the test programs bare_copy and bare_gemm must be on PATH; the part `outside` needs PyTorch.
# Rows are added to any files that FOLDER already has.
set -euo pipefail
export LC_ALL=C # for the decimal mark of EPOCHREALTIME
all_parts=(kernels large tests probes profile bare sharing interference beside outside soak)
here=$(dirname "$0")

# Runs gpubench into a named file, and says how long that took.
record() {
    local name=$1 start=$EPOCHREALTIME
    shift
    echo "\$ gpubench $*"
    gpubench --csv "$folder/$prefix-$name.csv" "$@"
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "(%.2f s from start to exit)\n\n", end - start }'
}

part_kernels() {
    record suite
    record kernels --kernel bisect --set tol=1e-6 --set n=2048,16384
    record kernels --kernel bisect --set tol=0 --set type=fp64 --set n=2048,16384,32768,65536
    record bandwidth-gemm --kernel bandwidth --set op=triad,copy,dot --set bytes=2GiB
    record bandwidth-gemm --kernel bandwidth --set op=h2d,d2h,d2d --set bytes=512MiB
    record kernels --kernel mcubes --set n=256,512,1104
    record kernels --kernel md --set atoms=32000,1048576,10485760
    record kernels --kernel md --set type=fp64
}

part_large() {
    record large --kernel bisect --set n=262144
    record large --kernel mcubes --set dims=2048x2048x1024
}

part_tests() {
    record tests --kernel memtest --set pattern=address,inversions,random,moves,modulo
    record tests --kernel memtest --set pattern=address,inversions,random --set bytes=16GiB
    record tests --kernel smtest --set unit=fp32,fp64,int,special,tensor,shared,all
}

part_probes() {
    record probes --kernel latency,cache --set bytes=16KiB,128KiB,4MiB,16MiB,44MiB,256MiB
    record probes --kernel latency --set memory=host --set bytes=2MiB
    record probes --kernel fma,launch --set type=fp32,fp64,fp16 --set how=queued,graph,roundtrip
    record probes --kernel gemm --set type=int8 --warmup 2s --duration 2s
}

part_profile() {
    time gpubench profile --csv "$folder/$prefix-profile.csv"
}

part_bare() {
    local op type
    for op in h2d d2h; do
        record bandwidth-gemm --kernel bandwidth --set op=$op
        bare_copy $op 1GiB 200ms 500ms
    done
    for type in bf16 fp16 tf32 fp32 fp64 fp8; do
        record bandwidth-gemm --kernel gemm --set type=$type --warmup 2s --duration 2s
        bare_gemm $type 8192 2s 2s
    done
}

part_sharing() {
    local mode
    record bisect-oversubscribe --devices all --kernel bisect --oversubscribe 2
    record md-small-sweep --kernel md --set atoms=32000 --oversubscribe 2,4 --sharing all
    record md-large-sweep --kernel md --oversubscribe 2,4 --sharing all
    for mode in processes mps; do
        echo "stopwatch, 4 x $mode, iterations a second:"
        "$here/stopwatch.sh" $mode 4 2000 --devices 0 --kernel md --set atoms=32000
    done
}

part_interference() {
    record interference --kernel all --against all --sharing all --warmup 400ms --duration 600ms
}

part_outside() {
    record pytorch-sweep --oversubscribe 2,4 --sharing all --metric 'steps/s ([0-9.]+)' --metric-unit steps/s \
        -- python3 -c '
import time, torch
net = torch.nn.Sequential(torch.nn.Linear(1024, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1)).cuda()
x = torch.randn(256, 1024, device="cuda")
start = time.time()
for _ in range(6000):
    net.zero_grad()
    loss = net(x).square().mean()
    loss.backward()
    loss.item()
print("steps/s", 6000 / (time.time() - start))'
}

part_beside() {
    record beside --kernel bisect --set bisect.n=1024 --against bandwidth --set bandwidth.op=triad \
        --sharing mps --beside-percent 25 --duration 150ms --warmup 50ms
}

part_soak() {
    record soak --soak 60s
}

usage() {
    echo "usage: $0 FOLDER PREFIX [PART...], where the parts are ${all_parts[*]}" >&2
    exit 2
}

(($# >= 2)) || usage
folder=$1 prefix=$2
shift 2
(($#)) || set -- "${all_parts[@]}"
for part in "$@"; do
    declare -F "part_$part" >/dev/null || usage
done

# By UUID, since an MPS daemon renumbers the cards for its clients.
CUDA_VISIBLE_DEVICES=$(gpubench devices --devices 0 --uuids)
export CUDA_VISIBLE_DEVICES
mkdir -p "$folder"
for part in "$@"; do
    "part_$part"
done
