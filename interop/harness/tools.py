"""Installs a tool when a test first needs it."""

import subprocess
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).parents[2] / "scripts"


@cache
def installed(script: str, *arguments: str) -> Path:
    """Runs one of the install scripts, each of which prints where it put things."""
    return Path(subprocess.check_output([SCRIPTS / script, *arguments], text=True).strip())
