#!/usr/bin/env bash
# Installs SeaweedFS from conda-forge into the tools folder and prints the path of `weed`.
set -euo pipefail

version=4.18
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
prefix=$tools/seaweedfs-$version

if [[ ! -x $prefix/bin/weed ]]; then
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "SeaweedFS is installed from conda-forge: put micromamba, mamba or conda on PATH." >&2
    exit 1
  }
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "seaweedfs=$version" >&2
fi
echo "$prefix/bin/weed"
