"""Sweeps a table after each change, and holds every figure against Spark's."""

from dataclasses import replace

import pytest

from harness.console import inspect, start_console
from harness.oracle import Oracle
from harness.seaweed import READER


class Comparison:
    def __init__(self, lake, table, spark, console, files, seaweed, folders):
        self.lake, self.table, self.console = lake, table, console
        self.oracle = Oracle(spark, files)
        self.id = self.expected = None
        self._files, self._seaweed, self._folders = files, seaweed, folders

    @property
    def in_spark(self):
        return f"{self.lake.name}.{self.table}"

    def _add_catalog(self, console):
        # The REST servers are shared between tests, each of which has its own top namespace.
        console.add_catalog(self.lake.name, self.lake.type, self.lake.ours, include=[self.table.split(".")[0]])

    def _sweep(self, console, *, first=False, hashed=False):
        before = self._files.fingerprint(self.lake.folders, hashed=hashed)
        if first:
            assert before, "the lake's folders are wrong, so a change would go unseen"
            self._add_catalog(console)
        job = console.sweep(self.lake.name)
        assert (job["state"], job["error"], job["progress"]["failures"]) == ("succeeded", None, [])
        assert self._files.fingerprint(self.lake.folders, hashed=hashed) == before, "collecting changed the lake"
        return job

    def _compare(self, console, table_id, expected, step):
        expected = self.oracle.settle(expected, console.partitions_of_puffin_files(table_id))
        assert_same(console.figures(table_id), expected, step)

    def check(self, step):
        """Sweeps, compares, and returns the figures."""
        self.expected = self.oracle.look(self.in_spark)
        self._sweep(self.console, first=self.id is None)
        tables = self.console.tables(self.lake.name)
        assert list(tables) == [self.table], step
        self.id = self.id or tables[self.table]["id"]
        assert tables[self.table]["id"] == self.id, f"{step}: the table lost its history"
        self._compare(self.console, self.id, self.expected, step)
        return self.expected

    def check_newcomers(self):
        """A first sweep at this late point, and `inspect`, see the same but for the expired commits."""
        retained = {key: commit for key, commit in self.expected.commits.items() if not commit["expired"]}
        with start_console(self._folders.mktemp("newcomer")) as console:
            self._sweep(console, first=True, hashed=True)
            table_id = console.tables(self.lake.name)[self.table]["id"]
            self._compare(console, table_id, replace(self.expected, commits=retained), "a late first sweep")
        assert inspect(self.oracle.metadata_file, self._seaweed.properties(READER)) == self.expected.summary

    def live_bytes_by_writer(self):
        groups = self.console.call("GET", "/costs", table=self.id, group_by="writer", **{"class": "live"})["groups"]
        return {group["name"]: group["points"][-1]["bytes"] for group in groups}

    def check_unchanged(self):
        progress = self._sweep(self.console)["progress"]
        assert (progress["total"], progress["changed"]) == (1, 0)

    def check_dropped(self):
        assert self._sweep(self.console)["progress"]["dropped"] == 1
        assert self.console.tables(self.lake.name, "dropped")[self.table]["id"] == self.id
        writers = {key: commit["writer"] for key, commit in self.console.figures(self.id).commits.items()}
        assert writers == {key: commit["writer"] for key, commit in self.expected.commits.items()}


def assert_same(ours, sparks, step):
    differences = [
        f"{part} {key}\n  ours:    {mine.get(key)}\n  Spark's: {theirs.get(key)}"
        for (part, mine), theirs in zip(vars(ours).items(), vars(sparks).values(), strict=True)
        for key in sorted(mine.keys() | theirs.keys())
        if mine.get(key) != theirs.get(key)
    ]
    if differences:
        pytest.fail("\n".join([f"after: {step}", *differences]))
