"""Spark takes a table through its whole life, with a sweep after every step."""

import pytest

from harness.spark import DEFAULT_APP

COLUMNS = "(id bigint, region string, at timestamp, note string)"


def rows(start, end):
    """Rows in two regions and on two days."""
    return f"""SELECT id, if(id % 2 = 0, 'eu', 'us') AS region,
        timestamp'2026-03-01 12:00:00' + make_interval(0, 0, 0, int(id / 2) % 2) AS at, md5(string(id)) AS note
        FROM range({start}, {end})"""


class Story:
    def __init__(self, spark, table):
        self.spark, self.table = spark, table

    def step(self, *statements):
        """Runs statements on the table T, whose catalog's procedures are under P, and compares."""
        names = {"T": self.table.in_spark, "P": f"{self.table.lake.name}.system"}
        self.spark.sql(*(statement.format(**names) for statement in statements))
        return self.table.check(" ".join(statements[-1].split()))

    def expire(self):
        return self.step(
            "CALL {P}.expire_snapshots(table => '{T}', older_than => timestamp'2999-01-01', retain_last => 1)"
        )

    def write(self):
        self.step("INSERT INTO {T} " + rows(0, 400))
        self.step("INSERT INTO {T} " + rows(400, 600), "ALTER TABLE {T} CREATE TAG audited")
        overwritten = self.step("INSERT OVERWRITE {T} " + rows(1000, 1300) + " WHERE id % 4 = 0")
        assert overwritten.summary["bytes"]["pinned"] > 0
        rewritten = self.step("DELETE FROM {T} WHERE id IN (1, 1004)")
        assert rewritten.summary["bytes"]["history"] > 0
        assert rewritten.summary["delete_files"] == 0

    def delete_rows(self, version):
        modes = ", ".join(f"'write.{verb}.mode' = 'merge-on-read'" for verb in ("delete", "update"))
        self.step(f"ALTER TABLE {{T}} SET TBLPROPERTIES ({modes})", "DELETE FROM {T} WHERE id IN (2, 3, 5, 402, 403)")
        formats = [file.format for file in self.table.oracle.live.values() if not file.is_data]
        if version == 3:
            assert formats == ["PUFFIN"], "five deletion vectors should share one file"
        else:
            assert set(formats) == {"PARQUET"}
        # In v3 this replaces one vector of the shared file, whose others stay live.
        self.step("UPDATE {T} SET note = 'changed' WHERE id = 6")
        self.step("CALL {P}.rewrite_position_delete_files('{T}', options => map('rewrite-all', 'true'))")

    def branch(self):
        self.step("ALTER TABLE {T} CREATE BRANCH draft", "INSERT INTO {T}.branch_draft " + rows(2000, 2100))
        self.step(
            "ALTER TABLE {T} SET TBLPROPERTIES ('write.wap.enabled' = 'true')",
            "SET spark.wap.id = staged",
            "INSERT INTO {T} " + rows(3000, 3050),
            "RESET spark.wap.id",
            "INSERT INTO {T} " + rows(4000, 4050),
        )
        self.step("CALL {P}.publish_changes('{T}', 'staged')")

    def maintain(self):
        before = self.table.expected.summary["data_files"]
        compacted = self.step("CALL {P}.rewrite_data_files(table => '{T}', options => map('rewrite-all', 'true'))")
        assert compacted.summary["data_files"] < before
        self.step("CALL {P}.rewrite_manifests('{T}')", "CALL {P}.compute_table_stats('{T}', columns => array('id'))")

    def evolve_and_roll_back(self):
        before = self.table.expected.summary
        self.step("ALTER TABLE {T} ADD PARTITION FIELD bucket(2, id)", "INSERT INTO {T} " + rows(5000, 5040))
        rolled_back = self.step(f"CALL {{P}}.rollback_to_snapshot('{{T}}', {before['current_snapshot_id']})")
        assert rolled_back.summary["bytes"]["live"] == before["bytes"]["live"]
        self.step("DELETE FROM {T} WHERE region = 'us'")

    def rename(self):
        old, self.table.table = self.table.in_spark, self.table.table + "_renamed"
        self.step(f"ALTER TABLE {old} RENAME TO {self.table.table}")

    def forget(self):
        expired = self.expire()
        assert expired.summary["snapshots"] == 3, "main, the tag and the branch"
        assert expired.summary["bytes"]["pinned"] > 0
        self.table.check_newcomers()
        self.step("ALTER TABLE {T} DROP TAG audited", "ALTER TABLE {T} DROP BRANCH draft")
        last = self.expire()
        assert last.summary["bytes"]["pinned"] == last.summary["bytes"]["history"] == 0
        writers = [commit["writer"] for commit in last.commits.values() if commit["expired"]]
        assert len(writers) >= 10
        assert set(writers) == {(DEFAULT_APP, "spark")}


GZIP_SHORT_LOG = {
    "write.metadata.compression-codec": "gzip",
    "write.metadata.delete-after-commit.enabled": "true",
    "write.metadata.previous-versions-max": "2",
}
MERGED_MANIFESTS = {"commit.manifest.min-count-to-merge": "2"}


@pytest.mark.parametrize(
    ("kind", "version", "properties"),
    [
        pytest.param("hadoop_local", 1, MERGED_MANIFESTS, id="hadoop_local-v1"),
        pytest.param("hadoop_local", 3, GZIP_SHORT_LOG, id="hadoop_local-v3"),
        pytest.param("hadoop_s3", 2, {}, id="hadoop_s3-v2"),
        pytest.param("sql_local", 2, MERGED_MANIFESTS, id="jdbc_local-v2"),
        pytest.param("sql_s3", 3, {"write.object-storage.enabled": "true"}, id="jdbc_s3-v3"),
        pytest.param("reference_rest", 2, {}, id="reference_rest-v2"),
    ],
)
def test_spark(kind, version, properties, lakes, spark, follow):
    lake = getattr(lakes, kind)()
    table = follow(lake, f"{lake.name}.sales.orders")
    story = Story(spark, table)
    settings = ", ".join(f"'{key}' = '{value}'" for key, value in {"format-version": version, **properties}.items())
    namespace = table.in_spark.removesuffix(".orders")
    spark.sql(f"CREATE NAMESPACE {namespace}")
    if kind in ("sql_local", "reference_rest"):
        spark.sql(f"CREATE VIEW {namespace}.not_a_table AS SELECT 1 AS one")
    story.step(
        f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region, days(at)) TBLPROPERTIES ({settings})"
    )

    story.write()
    if version > 1:
        story.delete_rows(version)
    story.branch()
    story.maintain()
    story.evolve_and_roll_back()
    table.check_unchanged()
    table.check_newcomers()
    if lake.type != "hadoop":
        story.rename()
    story.forget()

    spark.sql(f"DROP TABLE {table.in_spark}")
    table.check_dropped()


def test_recreated_hadoop_table_is_a_new_table(lakes, spark, follow):
    table = follow(lakes.hadoop_local(), "sales.orders")
    create = f"CREATE TABLE {table.in_spark} USING iceberg PARTITIONED BY (region) AS {rows(0, 10)}"
    spark.sql(create)
    first = table.check("create")

    spark.sql(f"DROP TABLE {table.in_spark}", create)
    table.console.sweep(table.lake.name)

    successor = table.console.tables(table.lake.name)[table.table]
    assert successor["id"] != table.id
    assert successor["current_snapshot_id"] != first.summary["current_snapshot_id"]
    assert table.console.tables(table.lake.name, "dropped")[table.table]["id"] == table.id


def shares(table):
    """The bytes that each writer pays for in each partition's live files."""
    paid = {}
    for file in table.console.items(f"/tables/{table.id}/files", **{"class": "live"}):
        for share in file["writers"]:
            key = (file["partition"], share["writer"]["name"])
            paid[key] = paid.get(key, 0) + share["bytes"]
    return paid


def test_compaction_keeps_the_writers_shares(lakes, spark, follow, request):
    table = follow(lakes.sql_local(), "sales.orders")
    story = Story(spark, table)
    request.addfinalizer(lambda: spark.restart_as(DEFAULT_APP))
    written, seen = {}, set()
    spark.sql(f"CREATE TABLE {table.in_spark} {COLUMNS} USING iceberg PARTITIONED BY (region)")
    for app, query in [("ingest", rows(0, 6000)), ("backfill", rows(6000, 8000) + " WHERE id % 2 = 0")]:
        spark.restart_as(app)
        story.step("INSERT INTO {T} " + query)
        written |= {(file.partition[1], app): file.size for path, file in table.oracle.live.items() if path not in seen}
        seen |= table.oracle.live.keys()
    assert shares(table) == written

    spark.restart_as("compactor")
    compacted = story.step("CALL {P}.rewrite_data_files(table => '{T}', options => map('rewrite-all', 'true'))")
    assert compacted.commits[compacted.summary["current_snapshot_id"]]["writer"] == ("compactor", "spark")
    assert not seen & table.oracle.live.keys()
    story.expire()

    sizes = {file.partition[1]: file.size for file in table.oracle.live.values()}
    paid = shares(table)
    assert paid.keys() == {("region=eu", "ingest"), ("region=eu", "backfill"), ("region=us", "ingest")}
    assert paid["region=us", "ingest"] == sizes["region=us"]
    assert paid["region=eu", "ingest"] + paid["region=eu", "backfill"] == sizes["region=eu"]
    part = written["region=eu", "backfill"] / (written["region=eu", "backfill"] + written["region=eu", "ingest"])
    assert abs(paid["region=eu", "backfill"] - part * sizes["region=eu"]) < 1, "shares are in whole bytes"
