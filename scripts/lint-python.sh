#!/usr/bin/env bash
# Checks the format, style and types of the Python in interop/ and bench/.
set -euo pipefail

cd "$(dirname "$0")/.."
venv=$(scripts/install-python.sh)

"$venv/bin/ruff" format --no-cache --check interop bench
"$venv/bin/ruff" check --no-cache interop bench
"$venv/bin/mypy" --cache-dir "$venv/mypy-cache"
