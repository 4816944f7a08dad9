"""Answers each line of statements with a line of rows, until its input ends."""

import json
import sys

from pyspark.sql import SparkSession


def main() -> None:
    builder = SparkSession.Builder()
    for key, value in json.loads(sys.argv[1]).items():
        builder = builder.config(key, value)
    session = builder.getOrCreate()
    for line in sys.stdin:
        rows = [session.sql(statement).collect() for statement in json.loads(line)][-1]
        print("rows", json.dumps([row.asDict(recursive=True) for row in rows], default=str), flush=True)
    session.stop()


if __name__ == "__main__":
    main()
