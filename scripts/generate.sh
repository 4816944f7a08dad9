#!/usr/bin/env bash
# Regenerates the OpenAPI document and the console's client from the Go routes.
# With --check, fails if that changed them.
set -euo pipefail

cd "$(dirname "$0")/.."
generated=(lakehouse-ui/src/api/openapi.json lakehouse-ui/src/api/schema.d.ts)
fingerprint() { cksum "${generated[@]}" 2>&1 || true; }

before=$(fingerprint)
document=$(CGO_ENABLED=0 go run ./lakehouse-api/cmd/lakehouse openapi)
printf '%s\n' "$document" >"${generated[0]}"
npm --prefix lakehouse-ui run generate

if [[ ${1:-} == --check && $(fingerprint) != "$before" ]]; then
  echo "These were out of date, and have been regenerated; commit them: ${generated[*]}" >&2
  exit 1
fi
