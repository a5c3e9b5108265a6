#!/usr/bin/env bash
# Builds the executable of an earlier release, from its commit, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=$PWD/target/releases/$1

if [[ ! -x $folder/bakeoff ]]; then
    rm -rf "$folder"
    mkdir -p "$folder/source/target"
    # Fresh times make Cargo rebuild our own crates, while it reuses the compiled dependencies.
    git archive "$1" | tar -x --touch -C "$folder/source"
    [[ ! -d target/debug ]] || tar -c --exclude=incremental --exclude='*bakeoff*' -C target debug |
        tar -x -C "$folder/source/target"
    (cd "$folder/source" && CARGO_INCREMENTAL=0 cargo build --locked --quiet)
    mv "$folder/source/target/debug/bakeoff" "$folder"
    rm -rf "$folder/source"
fi
echo "$folder/bakeoff"
