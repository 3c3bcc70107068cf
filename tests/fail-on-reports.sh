#!/usr/bin/env bash
# Runs a test of a ThreadSanitizer build, and fails it if any process below it made a report. A report from a
# worker, a monitor or a run in the background would otherwise change no exit status, and often go unread.
reports=$(mktemp -d) || exit
trap 'rm -rf "$reports"' EXIT

TSAN_OPTIONS="${TSAN_OPTIONS:-} log_path='$reports/report'" "$@"
status=$?
if grep -rh '' "$reports"; then
    exit 1
fi
exit $status
