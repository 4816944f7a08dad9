#!/usr/bin/env bash
# Prints the folder of PostgreSQL's programs: the system's if it has version 15 or newer, else one from conda-forge.
# LAKEHOUSE_POSTGRES_VERSION asks for that major version from conda-forge.
set -euo pipefail

if [[ -z ${LAKEHOUSE_POSTGRES_VERSION:-} ]]; then
  for bin in /usr/lib/postgresql/{2?,1[5-9]}/bin; do
    if [[ -x $bin/initdb ]]; then
      echo "$bin"
      exit 0
    fi
  done
fi

version=${LAKEHOUSE_POSTGRES_VERSION:-17}
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
# PostgreSQL refuses to run as root, and the user that runs it instead cannot enter root's home.
((EUID != 0)) || tools=/var/cache/lakehouse-console
prefix=$tools/postgresql-$version

if [[ ! -x $prefix/bin/initdb ]]; then
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "PostgreSQL is installed from conda-forge: put micromamba, mamba or conda on PATH." >&2
    exit 1
  }
  rm -rf "$prefix"
  umask 022
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "postgresql=$version" >&2
fi
echo "$prefix/bin"
