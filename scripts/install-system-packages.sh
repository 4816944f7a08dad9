#!/usr/bin/env bash
# Installs those of the named Debian packages whose command of the same name is missing.
set -euo pipefail

missing=()
for package in "$@"; do
  command -v "$package" >/dev/null || missing+=("$package")
done
((${#missing[@]})) || exit 0

command -v apt-get >/dev/null || {
  echo "Install these from your system's packages: ${missing[*]}" >&2
  exit 1
}
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
