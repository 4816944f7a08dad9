"""Runs the Go tests that need an S3 server, which `make test` skips."""

import os
import subprocess
from pathlib import Path

from harness.seaweed import BUCKET, WRITER


def test_s3_store(seaweed):
    variables = {
        "LAKEHOUSE_TEST_S3_ENDPOINT": seaweed.s3_endpoint,
        "LAKEHOUSE_TEST_S3_BUCKET": BUCKET,
        "LAKEHOUSE_TEST_S3_ACCESS_KEY": WRITER.access,
        "LAKEHOUSE_TEST_S3_SECRET_KEY": WRITER.secret,
    }
    result = subprocess.run(
        ["go", "test", "-count=1", "-v", "-run", "^TestServer", "./storage/s3"],
        cwd=Path(__file__).parents[1] / "lakehouse-common",
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "--- PASS: TestServerConformance" in result.stdout
    assert "--- SKIP" not in result.stdout
