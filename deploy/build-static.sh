#!/bin/sh
# Builds a bakeoff that needs no shared library, in place of the normal one, and prints its path.
set -eu
cd "$(dirname "$0")/.."

# The flags matter only to the final link, so the normal build's dependencies serve as they are.
# The linker is the C compiler, and takes a source file.
folder=${CARGO_TARGET_DIR:-$PWD/target}
cargo rustc --release --locked --bin bakeoff --target-dir "$folder" -- \
    -C target-feature=+crt-static -C strip=symbols \
    -C link-arg=deploy/no-nss-plugins.c -C link-arg=-l:libc.a
echo "$folder/release/bakeoff"
