#!/usr/bin/env bash
# Runs every GPU kernel, at small and awkward sizes, under compute-sanitizer. time_kernel must be on PATH.
set -uo pipefail

status=0
limit=()
check() {
    local tool
    for tool in memcheck racecheck; do
        echo "$tool: $1"
        compute-sanitizer --tool "$tool" "${limit[@]}" --error-exitcode 1 time_kernel gpu "$@" | cut -c 1-160 || status=1
    done
}

check bandwidth "op="{copy,scale,add,triad,dot,read,write,bidir}" bytes=100008"
check bisect "n=1" "n=131" "n=131 type=fp64 tol=0 matrix=glued"
check mcubes "dims=37x19x11 field=noise" "n=33 voxel=u8 field=sphere" "n=100 voxel=i16"
check md "atoms=500 steps=2" "atoms=500 steps=2 type=fp64"
check gemm "n=80 type="{bf16,fp16,tf32,fp32,fp64,fp8} "n=48 m=112 k=32 type="{fp32,int8}
check latency "bytes=1200" "bytes=600000" "bytes=1200 memory=host"
check launch "how="{queued,graph,roundtrip}
# Large enough to be interpolated. Only the first iteration is watched, since each takes seconds under racecheck.
limit=(--launch-count 7)
check bisect "n=1300 type=fp64 tol=0 matrix=graded"
check bisect "n=1300 type=fp64 tol=0 matrix=glued"
check bisect "n=1300 type=fp64 tol=0 matrix=wilkinson"
# These fill the card at any size, so only their first launches are watched: every pattern, and every unit.
limit=(--launch-count 25)
check memtest "pattern=all bytes=82688"
limit=(--launch-count 6)
check smtest "unit=all steps=2"
limit=(--launch-count 2)
check cache "bytes=12KiB"
check cache "bytes=300KiB"
check fma "type=fp16"
exit $status
