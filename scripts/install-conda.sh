#!/usr/bin/env bash
# Installs a package from conda-forge into the tools folder and prints its prefix.
set -euo pipefail

package=${1:?usage: install-conda.sh PACKAGE VERSION}
version=${2:?usage: install-conda.sh PACKAGE VERSION}
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
prefix=$tools/$package-$version

if [[ ! -f $prefix/installed ]]; then
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "$package is installed from conda-forge: put micromamba, mamba or conda on PATH." >&2
    exit 1
  }
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "$package=$version" >&2
  touch "$prefix/installed"
fi
echo "$prefix"
