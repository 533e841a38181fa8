#!/bin/sh
# Helm runs this after it installs or updates the plugin.
set -eu
cd "$(dirname "$0")/.."
[ -f go.mod ] || exit 0 # a release archive
if ! command -v go >/dev/null; then
  echo "helm-tweak: installing from git needs Go; without it, install from an unpacked release archive" >&2
  exit 1
fi
echo "Building helm-tweak. The first build takes a few minutes."
go build -o helm-tweak .
