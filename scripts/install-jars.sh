#!/usr/bin/env bash
# Fetches the jars of interop/jars/NAME/pom.xml into the tools folder and prints the folder that holds them.
set -euo pipefail

name=${1:?usage: install-jars.sh NAME}
root=$(cd "$(dirname "$0")/.." && pwd)
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
jars=$tools/$name-jars
pom=$root/interop/jars/$name/pom.xml

if [[ ! -f $pom ]]; then
  echo "There is no list of jars at $pom." >&2
  exit 2
fi
if ! cmp -s "$pom" "$jars/installed.xml"; then
  command -v mvn >/dev/null || {
    echo "Iceberg's jars are fetched with Maven: install it, with Java 17 or 21." >&2
    exit 1
  }
  rm -rf "$jars"
  mvn --batch-mode --quiet --file "$pom" -DoutputDirectory="$jars" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
  cp "$pom" "$jars/installed.xml"
fi
echo "$jars"
