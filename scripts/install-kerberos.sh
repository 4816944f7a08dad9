#!/usr/bin/env bash
# Installs MIT Kerberos from conda-forge into the tools folder and prints its prefix. Debian's would start a service.
set -euo pipefail

version=1.22.2
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
prefix=$tools/krb5-$version

if [[ ! -x $prefix/sbin/krb5kdc ]]; then
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "MIT Kerberos is installed from conda-forge: put micromamba, mamba or conda on PATH." >&2
    exit 1
  }
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "krb5=$version" >&2
fi
echo "$prefix"
