"""The generated table, cached by seed and size."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sweep.process import BenchmarkError

# Raise this when benchlake changes what it writes, so that cached tables are not reused.
REVISION = 1


@dataclass(frozen=True)
class Version:
    """One metadata version, as the generator describes it."""

    metadata: str
    files: int
    bytes: int
    manifests: int
    manifest_bytes: int


@dataclass(frozen=True)
class Lake:
    base: Version
    next: Version


def prepare(cache: Path, files: int, seed: int) -> Lake:
    folder = cache.resolve() / f"lake-r{REVISION}-seed{seed}-{files}"
    description = folder / "lake.json"
    if not description.exists():
        print(f"Generating {files:,} files in {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        command = [str(cache / "benchlake"), "-dir", str(folder), "-files", str(files), "-seed", str(seed)]
        if subprocess.run(command, check=False).returncode != 0:
            raise BenchmarkError("the table could not be generated")
    versions = json.loads(description.read_text())
    lake = Lake(Version(**versions["base"]), Version(**versions["next"]))
    if not Path(lake.base.metadata).exists():
        raise BenchmarkError(f"{folder} was moved or damaged: delete it, and it is generated again")
    return lake


def warm(lake: Lake) -> None:
    """Reads the metadata folder into the page cache, so that neither side waits for the disk."""
    for path in Path(lake.base.metadata).parent.iterdir():
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass
