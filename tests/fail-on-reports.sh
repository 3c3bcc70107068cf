#!/usr/bin/env bash
# Runs a test of a sanitizer build, and fails it if any process below it made a report. A report from a
# worker, a monitor or a run in the background would otherwise change no exit status, and often go unread.
reports=$(mktemp -d) || exit
trap 'rm -rf "$reports"' EXIT

log="log_path='$reports/report'"
ASAN_OPTIONS="${ASAN_OPTIONS:-} $log" UBSAN_OPTIONS="${UBSAN_OPTIONS:-} $log" TSAN_OPTIONS="${TSAN_OPTIONS:-} $log" "$@"
status=$?
grep -rh '' "$reports"
if grep -rqE '(ERROR|WARNING): [A-Za-z]+Sanitizer|runtime error' "$reports"; then
    exit 1
fi
exit $status
