"""The right figures for a table, from Spark's metadata tables with each path counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from harness.files import Files, identity
from harness.spark import Engine

Json = dict[str, Any]
Partition = tuple[int, str]
"""A spec's id and a name such as region=eu/day=2026-03-01."""


@dataclass(frozen=True)
class File:
    size: int
    is_data: bool
    records: int
    format: str
    partition: Partition


@dataclass(frozen=True)
class Figures:
    """A table in the REST API's own terms."""

    summary: Json
    classes: dict[str, tuple[str, int]]
    """Each path's class and size."""
    partitions: dict[Partition, dict[str, int]]
    refs: dict[str, tuple[str, str]]
    commits: dict[str, Json]


def _total(files: Iterable[File]) -> int:
    return sum(file.size for file in files)


class Oracle:
    """Follows one table, and remembers the snapshots that it has seen after they expire."""

    def __init__(self, spark: Engine, files: Files) -> None:
        self._spark = spark
        self._files = files
        self._members: dict[int | None, dict[str, File]] = {None: {}}
        self._commits: dict[str, Json] = {}
        self._sizes: dict[str, int] = {}
        self._retained: dict[str, File] = {}
        self._listed_in: defaultdict[str, set[Partition]] = defaultdict(set)
        self.live: dict[str, File] = {}
        self.metadata_file = ""

    def look(self, table: str) -> Figures:
        sql = self._spark.sql
        logged = [row.file for row in sql(f"SELECT file FROM {table}.metadata_log_entries")]
        self.metadata_file = logged[-1]
        metadata = self._files.read_json(self.metadata_file)
        specs = {spec["spec-id"]: [field["name"] for field in spec["fields"]] for spec in metadata["partition-specs"]}
        snapshots = sql(f"SELECT *, unix_millis(committed_at) AS millis FROM {table}.snapshots")
        refs = sql(f"SELECT * FROM {table}.refs")
        current = next((ref.snapshot_id for ref in refs if ref.name == "main"), None)

        self.live = self._list(f"{table}.files", specs)
        self._members[current] = self.live
        for snapshot in snapshots:
            if snapshot.snapshot_id not in self._members:
                source = f"{table}.files VERSION AS OF {snapshot.snapshot_id}"
                self._members[snapshot.snapshot_id] = self._list(source, specs)
        self._retained = self._list(f"{table}.all_files", specs)
        pinned = {path for ref in refs for path in self._members[ref.snapshot_id]}
        classes = {
            path: ("live" if path in self.live else "pinned" if path in pinned else "history", file.size)
            for path, file in self._retained.items()
        }
        manifests = [row.path for row in sql(f"SELECT path FROM {table}.all_manifests")]
        classes |= self._metadata_files(metadata, [*logged, *manifests, *(row.manifest_list for row in snapshots)])

        for snapshot in snapshots:
            # As first seen, because PyIceberg erases a snapshot's parent when that expires.
            if str(snapshot.snapshot_id) not in self._commits:
                self._commits[str(snapshot.snapshot_id)] = self._commit(snapshot.asDict(), table)
        retained = {str(snapshot.snapshot_id) for snapshot in snapshots}
        return Figures(
            summary=self._summary(metadata, current, len(snapshots), classes),
            classes=classes,
            partitions=_partitions(self._retained, classes),
            refs={ref.name: (ref.type.lower(), str(ref.snapshot_id)) for ref in refs},
            commits={key: commit | {"expired": key not in retained} for key, commit in self._commits.items()},
        )

    def settle(self, figures: Figures, chosen: Mapping[str, str]) -> Figures:
        """Spark lists a Puffin file in the partition of each of its deletion vectors. It counts once, so any
        one of them is right: this returns the figures with each such file in the partition chosen for it."""
        files = dict(self._retained)
        for path, file in self._retained.items():
            for partition in self._listed_in[path]:
                if partition[1] == chosen.get(path):
                    files[path] = replace(file, partition=partition)
        return replace(figures, partitions=_partitions(files, figures.classes))

    def _list(self, source: str, specs: dict[int, list[str]]) -> dict[str, File]:
        columns = "file_path, file_size_in_bytes, content, record_count, file_format, spec_id, partition"
        files = {}
        for row in self._spark.sql(f"SELECT {columns} FROM {source}"):
            path = identity(row.file_path)
            partition = (row.spec_id, "/".join(f"{name}={row.partition[name]}" for name in specs[row.spec_id]))
            files[path] = File(row.file_size_in_bytes, row.content == 0, row.record_count, row.file_format, partition)
            self._listed_in[path].add(partition)
        return files

    def _metadata_files(self, metadata: Json, paths: list[str]) -> dict[str, tuple[str, int]]:
        statistics = metadata.get("statistics", []) + metadata.get("partition-statistics", [])
        reached = {identity(path) for path in [*paths, *(file["statistics-path"] for file in statistics)]}
        for path in reached - self._sizes.keys():
            size = self._files.size(path)
            if size is None:
                raise FileNotFoundError(path)
            self._sizes[path] = size
        sizes = {path: self._sizes[path] for path in reached}
        hint = identity(self.metadata_file).rpartition("/")[0] + "/version-hint.text"
        if (size := self._files.size(hint)) is not None:
            sizes[hint] = size
        return {path: ("metadata", size) for path, size in sizes.items()}

    def _summary(self, metadata: Json, current: int | None, count: int, classes: dict[str, tuple[str, int]]) -> Json:
        data = [file for file in self.live.values() if file.is_data]
        totals = dict.fromkeys(("live", "pinned", "history", "metadata"), 0)
        for byte_class, size in classes.values():
            totals[byte_class] += size
        return {
            "format_version": metadata["format-version"],
            "current_snapshot_id": None if current is None else str(current),
            "snapshots": count,
            "unreadable_snapshots": 0,
            "data_files": len(data),
            "delete_files": len(self.live) - len(data),
            "records": sum(file.records for file in data),
            "bytes": {**totals, "orphan": None},
            "warnings": [],
        }

    def _commit(self, snapshot: Json, table: str) -> Json:
        after, before = self._members[snapshot["snapshot_id"]], self._members[snapshot["parent_id"]]
        added = [after[path] for path in after.keys() - before.keys()]
        removed = [before[path] for path in before.keys() - after.keys()]
        summary = snapshot["summary"]
        return {
            "committed_at": datetime.fromtimestamp(snapshot["millis"] / 1000, UTC),
            "operation": snapshot["operation"],
            "added_bytes": _total(added),
            "added_files": len(added),
            "removed_bytes": _total(removed),
            "removed_files": len(removed),
            "writer": _writer(summary, table),
        }


def _writer(summary: Mapping[str, str], table: str) -> tuple[str, str]:
    """Flink and older Sparks record only a run's id, and an older Spark's compaction nothing at all."""
    if "app-name" in summary:
        return summary["app-name"], summary["engine-name"]
    for key, engine in {"spark.app.id": "Spark", "flink.job-id": "Flink"}.items():
        if key in summary:
            return f"{engine} job on {table.partition('.')[2]}", engine.lower()
    return "unknown", "unknown"


def _partitions(files: dict[str, File], classes: dict[str, tuple[str, int]]) -> dict[Partition, dict[str, int]]:
    partitions: defaultdict[Partition, Counter[str]] = defaultdict(Counter)
    for path, file in files.items():
        byte_class, _ = classes[path]
        figures = partitions[file.partition]
        figures[f"{byte_class}_bytes"] += file.size
        if byte_class == "live" and file.is_data:
            figures.update(data_files=1, records=file.records)
        elif byte_class == "live":
            figures.update(delete_files=1)
    return {partition: dict(figures) for partition, figures in partitions.items()}
