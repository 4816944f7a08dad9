#!/usr/bin/env bash
# Writes a release archive for each OS/ARCH to dist/, with checksums. Run it through `make dist`.
set -euo pipefail

usage="usage: dist.sh VERSION LDFLAGS OS/ARCH..."
version=${1:?$usage}
ldflags=${2:?$usage}
: "${3:?$usage}"
shift 2

cd "$(dirname "$0")/.."
rm -rf dist
for platform in "$@"; do
  os=${platform%/*}
  arch=${platform#*/}
  name=lakehouse_${version//\//-}_${os}_$arch
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -ldflags "$ldflags" -o "dist/$name/" ./lakehouse-api/cmd/lakehouse
  cp -R README.md docs deploy "dist/$name/"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -rf "dist/${name:?}"
done

cd dist
if command -v sha256sum >/dev/null; then
  sha256sum -- *.tar.gz >SHA256SUMS
else
  shasum -a 256 -- *.tar.gz >SHA256SUMS
fi
cat SHA256SUMS
