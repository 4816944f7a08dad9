"""Answers each line, an S3 operation and its arguments, with a line of its result. It runs where botocore is."""

import json
import sys

from botocore.session import Session


def main() -> None:
    client = Session().create_client("s3", **json.loads(sys.argv[1]))
    for line in sys.stdin:
        operation, arguments = json.loads(line)
        print(json.dumps(getattr(client, operation)(**arguments), default=str), flush=True)


if __name__ == "__main__":
    main()
