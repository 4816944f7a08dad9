"""Collects a large table with lakehouse and with PyIceberg, checks that they agree, and compares their speed."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from sweep.databases import SERVER_VARIABLE, new_database
from sweep.lake import Lake, prepare, warm
from sweep.partitions import Figures, Partitions, check_equal, check_totals
from sweep.process import BenchmarkError, keep_to_two_cores, measure
from sweep.product import Installation
from sweep.report import MIB, TARGET_FILES, Peer, Round, report


def thousands(text: str) -> int:
    if not text.isdigit() or int(text) == 0 or int(text) % 1000 != 0:
        raise argparse.ArgumentTypeError("give a positive multiple of 1000, as the table has 1000 partitions")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run.sh", description=__doc__, allow_abbrev=False)
    parser.add_argument("--binary", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--files", type=thousands, default=TARGET_FILES, help="data files (default: %(default)s)")
    parser.add_argument("--peer-files", type=thousands, help="give PyIceberg a smaller table of the same shape")
    parser.add_argument("--rounds", type=int, default=3, help="times to repeat our sweeps (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="the table's seed (default: %(default)s)")
    parser.add_argument(
        "--postgres",
        action="store_true",
        help=f"keep the ledger in PostgreSQL: the server at {SERVER_VARIABLE}, or else one started for the run",
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} does not exist: run make build, or set LAKEHOUSE_BIN")
    return arguments


def sweep_round(arguments: argparse.Namespace, folder: Path, lake: Lake) -> tuple[Round, Partitions]:
    """Returns the measurements, and what the first sweep found."""
    with new_database(folder / "data", postgres=arguments.postgres) as database:
        installation = Installation(arguments.binary, folder, database)
        first = installation.collect(lake.base)
        database_bytes = database.size()
        partitions = installation.partitions()
        check_totals(partitions, lake.base)
        one_commit = installation.collect(lake.next)
        unchanged = installation.collect(lake.next)
        check_totals(installation.partitions(), lake.next)
    return Round(first, database_bytes, one_commit, unchanged), partitions


def run_peer(lake: Lake) -> tuple[Peer, Partitions]:
    print(f"PyIceberg is reading {lake.base.files:,} files; a million take minutes", flush=True)
    warm(lake)
    try:
        run = measure([sys.executable, "-m", "sweep.peer", lake.base.metadata])
    except BenchmarkError as error:
        raise BenchmarkError(f"{error}\nIf it ran out of memory, try --peer-files 200000.") from error
    result = json.loads(run.output)
    partitions = {name: Figures(*figures) for name, figures in result["partitions"].items()}
    return Peer(result["version"], lake.base.files, result["seconds"], run.peak_bytes), partitions


def benchmark(arguments: argparse.Namespace, scratch: Path) -> bool:
    lake = prepare(arguments.cache, arguments.files, arguments.seed)
    peer_lake = prepare(arguments.cache, arguments.peer_files or arguments.files, arguments.seed)
    cores = keep_to_two_cores()
    print(
        f"{lake.base.files:,} files in {lake.base.manifests} manifests"
        f" of {lake.base.manifest_bytes / MIB:,.0f} MiB in all, on {cores} cores"
        f", into {'PostgreSQL' if arguments.postgres else 'SQLite'}",
        flush=True,
    )
    warm(lake)
    results = [sweep_round(arguments, scratch / str(n), lake) for n in range(arguments.rounds)]
    ours = results[0][1]
    if peer_lake != lake:
        _, ours = sweep_round(arguments, scratch / "peer", peer_lake)
    peer, theirs = run_peer(peer_lake)
    check_equal(ours, theirs)
    print(f"Both give the same files, bytes and records for each of {len(theirs):,} partitions")
    return report(lake, [measured for measured, _ in results], peer)


def main() -> int:
    arguments = parse_arguments()
    try:
        # Beside the table, since /tmp can be memory, which would flatter the database's writes.
        with tempfile.TemporaryDirectory(prefix="run-", dir=arguments.cache) as scratch:
            return 0 if benchmark(arguments, Path(scratch).resolve()) else 1
    except BenchmarkError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
