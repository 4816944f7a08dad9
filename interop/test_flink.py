"""A streaming Flink job upserts into a table, and pays for it."""

from collections import Counter

import pytest

from harness.engine_settings import filled_in
from harness.files import identity
from harness.flink import run_flink
from harness.lakes import Lake
from harness.postgres import start_postgres
from harness.processes import HOST
from test_spark import Story

SOURCE = """CREATE TEMPORARY TABLE default_catalog.default_database.changes (n BIGINT) WITH (
    'connector' = 'datagen', 'rows-per-second' = '200',
    'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '600')"""
TARGET = """CREATE TABLE sales.accounts
    (id BIGINT, region STRING, balance BIGINT, PRIMARY KEY (id, region) NOT ENFORCED)
    PARTITIONED BY (region) WITH ('format-version' = '2', 'write.upsert.enabled' = 'true')"""
UPSERT = """INSERT INTO sales.accounts
    SELECT MOD(n, 50), IF(MOD(n, 2) = 0, 'eu', 'us'), n FROM default_catalog.default_database.changes"""
WRITER = "Flink job on sales.accounts"
POSITION_DELETES, EQUALITY_DELETES = "1", "2"


@pytest.fixture
def lake(tmp_path):
    with start_postgres() as server:
        server.create_database("lake")
        uri, warehouse = f"jdbc:postgresql://{HOST}:{server.port}/lake", f"file://{tmp_path}"
        ours = {"uri": uri, "warehouse": warehouse, "jdbc.user": server.user, "jdbc.password": server.password}
        yield Lake("lake", "jdbc", ours, ours | {"type": "jdbc"}, [str(tmp_path)])


def test_flink_upserts(lake, tmp_path_factory, spark, follow):
    table = follow(lake, "sales.accounts")
    # Flink is given the catalog as lakehouse writes it.
    table.console.add_catalog(lake.name, lake.type, lake.ours)
    catalog = filled_in(table.console, lake.name, "flink", lake.ours)
    table.console.call("DELETE", f"/catalogs/{lake.name}")

    results = run_flink(
        tmp_path_factory.mktemp("flink"),
        catalog,
        "USE CATALOG lake",
        "CREATE DATABASE sales",
        TARGET,
        SOURCE,
        UPSERT,
        UPSERT,
        "USE sales",
        "SELECT 'file', file_path, content, file_size_in_bytes, record_count FROM `accounts$files`",
        "SELECT 'commit', snapshot_id, summary['flink.job-id'] FROM `accounts$snapshots`",
    )
    jobs = [row[0] for row in results if len(row) == 1]
    files = [row[1:] for row in results if row[0] == "file"]
    commits = {row[1]: row[2] for row in results if row[0] == "commit"}
    assert {content for _, content, _, _ in files} == {"0", POSITION_DELETES, EQUALITY_DELETES}
    assert len(commits) > len(jobs) == 2, "each job should commit at several checkpoints"

    figures = table.check("two Flink jobs")
    live = {path: size for path, (byte_class, size) in figures.classes.items() if byte_class == "live"}
    assert live == {identity(path): int(size) for path, _, size, _ in files}
    assert figures.summary["records"] == sum(int(records) for _, content, _, records in files if content == "0")

    console = table.console
    ours = console.items(f"/tables/{table.id}/commits")
    assert {commit["snapshot_id"]: commit["run_id"] for commit in ours} == commits
    [writer_id] = {commit["writer"]["id"] for commit in ours}
    runs = console.items(f"/writers/{writer_id}/runs")
    assert {run["run_id"]: run["commits"] for run in runs} == Counter(commits.values())
    assert set(commits.values()) == set(jobs)
    assert table.live_bytes_by_writer() == {WRITER: sum(live.values())}

    # Spark's compaction applies the deletes, and what is left is still Flink's data.
    story = Story(spark, table)
    story.step("CALL {P}.rewrite_data_files(table => '{T}', options => map('rewrite-all', 'true'))")
    compacted = story.expire()
    assert compacted.summary["records"] == 50
    assert table.live_bytes_by_writer() == {WRITER: compacted.summary["bytes"]["live"]}
