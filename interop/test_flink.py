"""A streaming Flink job upserts into a table, and pays for it."""

from collections import Counter

from harness.files import identity
from harness.flink import run_flink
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


def test_flink_upserts(lakes, tmp_path_factory, spark, follow):
    lake = lakes.hadoop_local()
    table = follow(lake, "sales.accounts")
    options = f"'type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '{lake.spark['warehouse']}'"
    catalog = f"CREATE CATALOG lake WITH ({options})"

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
