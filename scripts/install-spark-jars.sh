#!/usr/bin/env bash
# Fetches the jars of interop/pom.xml into the tools folder and prints the folder that holds them.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
tools=${LAKEHOUSE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lakehouse-console}
jars=$tools/spark-jars
pom=$root/interop/pom.xml

if ! cmp -s "$pom" "$jars/installed.xml"; then
  command -v mvn >/dev/null || {
    echo "Spark's Iceberg jars are fetched with Maven: install it, with Java 17 or 21." >&2
    exit 1
  }
  rm -rf "$jars"
  mvn --batch-mode --quiet --file "$pom" -DoutputDirectory="$jars" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
  cp "$pom" "$jars/installed.xml"
fi
echo "$jars"
