#!/usr/bin/env bash
# Cross-builds the executable for aarch64, and prints its path. It needs gcc-aarch64-linux-gnu, and a
# Rust in $AARCH64_RUST that has that target's standard library.
set -euo pipefail
cd "$(dirname "$0")/.."
target=aarch64-unknown-linux-gnu

PATH=$AARCH64_RUST/bin:$PATH CARGO_INCREMENTAL=0 \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    cargo build --locked --quiet --bin bakeoff --target $target --target-dir target/aarch64
echo "$PWD/target/aarch64/$target/debug/bakeoff"
