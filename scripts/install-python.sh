#!/usr/bin/env bash
# Installs interop/requirements.txt, or with an argument requirements-NAME.txt, into a virtual
# environment in the tools folder and prints its path.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
venv=$tools/venv${1:+-$1}
requirements=$root/interop/requirements${1:+-$1}.txt

if ! cmp -s "$requirements" "$venv/installed.txt"; then
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || {
    echo "The engine tests and benchmarks need Python 3.11 or newer on PATH as python3." >&2
    exit 1
  }
  python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --no-compile --requirement "$requirements" >&2
  cp "$requirements" "$venv/installed.txt"
fi
echo "$venv"
