#!/usr/bin/env bash
# Installs those of the named Debian packages whose command is missing. That has the package's
# own name, unless it is given as PACKAGE:COMMAND.
set -euo pipefail

missing=()
for package in "$@"; do
  PATH=$PATH:/usr/sbin command -v "${package#*:}" >/dev/null || missing+=("${package%:*}")
done
((${#missing[@]})) || exit 0

command -v apt-get >/dev/null || {
  echo "Install these from your system's packages: ${missing[*]}" >&2
  exit 1
}
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
