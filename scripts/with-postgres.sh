#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL on loopback. The command gets the superuser's address in
# LAKEHOUSE_TEST_POSTGRES, and the folder of psql in LAKEHOUSE_POSTGRES_BIN.
# The server does not wait for the disk, unless LAKEHOUSE_POSTGRES_FSYNC is "on".
set -euo pipefail

(($#)) || {
  echo "usage: with-postgres.sh COMMAND [ARGUMENT...]" >&2
  exit 2
}
bin=$("$(dirname "$0")/install-postgres.sh")
folder=$(mktemp -d /tmp/lakehouse-postgres.XXXXXX)
password=pg-secret-$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" >"$folder/password"

# PostgreSQL refuses to run as root.
owner=(env)
if ((EUID == 0)); then
  chown -R nobody "$folder"
  owner=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi
as_owner() { (cd "$folder" && "${owner[@]}" "$bin/$1" --pgdata "$folder/data" "${@:2}" </dev/null >>"$folder/control.log" 2>&1); }
trap 'as_owner pg_ctl stop --mode immediate || true; rm -rf "$folder"' EXIT

# A locale that does not sort by bytes, as most real servers have, shows up the queries that depend on one.
as_owner initdb --no-sync --username postgres --pwfile "$folder/password" --auth scram-sha-256 \
  --encoding UTF8 --locale C --locale-provider icu --icu-locale en-US || {
  cat "$folder/control.log" >&2
  exit 1
}
fsync=${LAKEHOUSE_POSTGRES_FSYNC:-off}
cat >>"$folder/data/postgresql.conf" <<SETTINGS
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
max_connections = 400
fsync = $fsync
full_page_writes = $fsync
SETTINGS

for attempt in 1 2 3 4 5; do
  port=$((20000 + RANDOM % 10000))
  as_owner pg_ctl start --timeout 180 --log "$folder/server.log" --options "-p $port" && break
  ((attempt < 5)) || {
    cat "$folder/server.log" >&2
    exit 1
  }
done

LAKEHOUSE_POSTGRES_BIN=$bin \
  LAKEHOUSE_TEST_POSTGRES="postgres://postgres:$password@127.0.0.1:$port/postgres?sslmode=disable" "$@"
