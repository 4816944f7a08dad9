#!/usr/bin/env bash
# Tests bin/lakehouse (or LAKEHOUSE_BIN) against real engines and servers. Arguments go to pytest.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
binary=${LAKEHOUSE_BIN:-$root/bin/lakehouse}
if [[ ! -x $binary ]]; then
  echo "There is no program at $binary: run make build, or set LAKEHOUSE_BIN." >&2
  exit 1
fi

venv=$("$root/scripts/install-python.sh")
LAKEHOUSE_BIN=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")
LAKEHOUSE_WEED=$("$root/scripts/install-conda.sh" seaweedfs 4.18)/bin/weed
LAKEHOUSE_SPARK_JARS=$("$root/scripts/install-jars.sh" spark)
LAKEHOUSE_REST_SERVER_JARS=$("$root/scripts/install-jars.sh" rest-server)
export LAKEHOUSE_BIN LAKEHOUSE_WEED LAKEHOUSE_SPARK_JARS LAKEHOUSE_REST_SERVER_JARS

# Nothing may leave loopback. An AWS SDK that finds no keys or region asks the instance metadata address.
unset AWS_PROFILE AWS_SESSION_TOKEN SPARK_HOME SPARK_CONF_DIR HADOOP_CONF_DIR
export AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=unused AWS_SECRET_ACCESS_KEY=unused AWS_REGION=us-east-1
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
export PYSPARK_PYTHON=$venv/bin/python PYTHONDONTWRITEBYTECODE=1 CGO_ENABLED=0

cd "$root/interop"
exec "$venv/bin/python" -m pytest "$@"
