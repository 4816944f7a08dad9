#!/usr/bin/env bash
# Installs Azurite, Microsoft's emulator of Azure Storage, into the tools folder and prints the path of its Blob server.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
prefix=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}/azurite
lock=$root/interop/azurite/package-lock.json

if ! cmp -s "$lock" "$prefix/installed.json"; then
  mkdir -p "$prefix"
  cp "$root/interop/azurite/package.json" "$lock" "$prefix"
  (cd "$prefix" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  cp "$lock" "$prefix/installed.json"
fi
echo "$prefix/node_modules/azurite/dist/src/blob/main.js"
