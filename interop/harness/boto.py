"""Amazon's own client, for the S3 calls that PyArrow lacks: versions and uploads in parts."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.seaweed import REGION, WRITER, Seaweed
from harness.tools import installed


@contextmanager
def s3_client(seaweed: Seaweed) -> Iterator[Callable[..., Any]]:
    """Yields a function of an operation's name and its arguments."""
    settings = {
        "endpoint_url": seaweed.s3_endpoint,
        "region_name": REGION,
        "aws_access_key_id": WRITER.access,
        "aws_secret_access_key": WRITER.secret,
    }
    python, script = installed("install-python.sh", "aws") / "bin/python", Path(__file__).with_name("boto_process.py")
    command = [str(python), "-P", str(script), json.dumps(settings)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def call(operation: str, **arguments: Any) -> Any:
            if process.stdin is None or process.stdout is None:
                raise RuntimeError("botocore's process has no pipes")
            print(json.dumps([operation, arguments]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield call
