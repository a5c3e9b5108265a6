#!/bin/sh
# Builds a bakeoff that needs no shared library, in place of the normal one, and prints its path.
set -eu
cd "$(dirname "$0")/.."

# The flag matters only to the final link, so the normal build's dependencies serve as they are.
folder=${CARGO_TARGET_DIR:-$PWD/target}
cargo rustc --release --locked --bin bakeoff --target-dir "$folder" -- -C target-feature=+crt-static
echo "$folder/release/bakeoff"
