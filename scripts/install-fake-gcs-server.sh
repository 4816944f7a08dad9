#!/usr/bin/env bash
# Builds fake-gcs-server, an emulator of Google Cloud Storage, into the tools folder and prints its path.
set -euo pipefail

version=1.56.1
prefix=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}/fake-gcs-server-$version

if [[ ! -x $prefix/fake-gcs-server ]]; then
  CGO_ENABLED=0 GOWORK=off GOBIN=$prefix go install "github.com/fsouza/fake-gcs-server@v$version" >&2
fi
echo "$prefix/fake-gcs-server"
