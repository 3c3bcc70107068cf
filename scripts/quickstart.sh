#!/usr/bin/env bash
# Installs what is missing, builds build/gpubench, and runs the main job: on the GPUs, or else on CPU cores.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

run() {
    say "build/gpubench $*"
    build/gpubench "$@"
}

set_up build
build default
run --devices auto --kernel bisect --oversubscribe 2
if ! build/gpubench --devices all --kernel bisect --dry-run &>/dev/null; then
    say "There is no usable GPU here. This is the same job, as recorded on an H100:"
    run show results/reference/h100-bisect-oversubscribe.csv
fi
say "To type plain \`gpubench\`, as the docs do: export PATH=$(printf %q "$PWD/build"):\$PATH"
