#!/bin/sh
# Builds the release archive in dist/, and prints its path.
set -eu
cd "$(dirname "$0")/.."

binary=$(deploy/build-static.sh)
name=$("$binary" --version | tr ' ' -)-$(uname -m)-linux
folder=dist/$name

rm -rf "$folder"
mkdir -p "$folder/completions" "$folder/man"
cp "$binary" README.md "$folder"
cp -R docs "$folder"
"$binary" completions bash >"$folder/completions/bakeoff.bash"
"$binary" completions fish >"$folder/completions/bakeoff.fish"
"$binary" completions zsh >"$folder/completions/_bakeoff"
"$binary" man >"$folder/man/bakeoff.1"

cd dist
tar --create --gzip --file "$name.tar.gz" --owner 0 --group 0 --numeric-owner --sort name "$name"
sha256sum "$name.tar.gz" >"$name.tar.gz.sha256"
echo "$PWD/$name.tar.gz"
