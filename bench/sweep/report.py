"""Holds the measurements against the targets, and prints them."""

from dataclasses import dataclass
from statistics import median

from sweep.lake import Lake
from sweep.process import Run

MIB = 1 << 20
TARGET_FILES = 1_000_000
MIN_SPEEDUP = 20
MAX_PEAK_MIB = 512
MAX_DATABASE_BYTES_A_FILE = 150
MAX_COMMIT_SECONDS = 1


@dataclass(frozen=True)
class Round:
    """Three sweeps into one new database."""

    first: Run
    database_bytes: int
    one_commit: Run
    unchanged: Run


@dataclass(frozen=True)
class Peer:
    version: str
    files: int
    seconds: float
    peak_bytes: int


def report(lake: Lake, rounds: list[Round], peer: Peer) -> bool:
    """Prints the results, and says whether every target was met."""
    files = lake.base.files
    first = [r.first.seconds for r in rounds]
    one_commit = [r.one_commit.seconds for r in rounds]
    our_rate, peer_rate = files / median(first), peer.files / peer.seconds
    speedup = our_rate / peer_rate
    peak = max(r.first.peak_bytes for r in rounds) / MIB
    stored = max(r.database_bytes for r in rounds) / files

    print(f"\nFirst sweep       {_spread(first)}, {our_rate:,.0f} files/s, {peak:,.0f} MiB")
    print(
        f"PyIceberg {peer.version:<7} {peer.seconds:.2f} s, {peer_rate:,.0f} files/s, {peer.peak_bytes / MIB:,.0f} MiB"
    )
    print(f"One more commit   {_spread(one_commit)}, {lake.next.files - files:,} files added")
    print(f"Unchanged sweep   {_spread([r.unchanged.seconds for r in rounds])}\n")

    targets = [
        ("Files a second, over PyIceberg's", f"{speedup:.1f}x", f"at least {MIN_SPEEDUP}x", speedup >= MIN_SPEEDUP),
        ("Peak memory", f"{peak:.0f} MiB", f"under {MAX_PEAK_MIB} MiB", peak < MAX_PEAK_MIB),
        (
            "Database bytes a file",
            f"{stored:.1f}",
            f"at most {MAX_DATABASE_BYTES_A_FILE}",
            stored <= MAX_DATABASE_BYTES_A_FILE,
        ),
        (
            "One more commit",
            f"{median(one_commit):.2f} s",
            f"under {MAX_COMMIT_SECONDS} s",
            median(one_commit) < MAX_COMMIT_SECONDS,
        ),
    ]
    for name, measured, target, met in targets:
        print(f"{name:<34}{measured:>10}   {target:<16}{'met' if met else 'MISSED'}")
    if peer.files != files:
        print(f"\nPyIceberg's rate is from a table of the same shape with {peer.files:,} files, not {files:,}.")
    if files != TARGET_FILES:
        print(f"\nThe targets are set for {TARGET_FILES:,} files; on a small table, starting the process dominates.")
    return all(met for *_, met in targets)


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"
