#!/usr/bin/env bash
# Installs what is missing, builds in build/, and runs the tests. Arguments go to ctest: -L gpu, -R bisect.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

set_up build test
build test
ctest --test-dir build --no-tests=error "$@"
