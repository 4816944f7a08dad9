"""Spark 3.3 with Iceberg 1.3 writes a table, and its own metadata tables give the right figures."""

import pytest

from comparison import Comparison
from harness.files import Files
from harness.old_spark import OldSpark
from test_spark import COLUMNS, Story, rows


@pytest.fixture(scope="module")
def old_spark(tmp_path_factory):
    engine = OldSpark(tmp_path_factory.mktemp("old-spark"), {})
    yield engine
    engine.stop()


@pytest.mark.parametrize("version", [1, 2])
def test_old_spark(version, old_spark, lakes, console, seaweed, tmp_path_factory):
    lake = lakes.hadoop_local()
    old_spark.add_catalog(lake.name, lake.spark)
    table = Comparison(lake, "sales.orders", old_spark, console, Files(seaweed), seaweed, tmp_path_factory)
    story = Story(old_spark, table)
    properties = f"TBLPROPERTIES ('format-version' = {version})"
    story.step(
        f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region) {properties}",
        "INSERT INTO {T} " + rows(0, 400),
    )
    tagged = story.step("ALTER TABLE {T} CREATE TAG audited", "DELETE FROM {T} WHERE id IN (1, 2)")
    assert tagged.summary["bytes"]["pinned"] > 0
    if version == 2:
        mode = "ALTER TABLE {T} SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')"
        assert story.step(mode, "DELETE FROM {T} WHERE id IN (3, 4)").summary["delete_files"] == 2
    story.step(
        "INSERT INTO {T} " + rows(400, 600),
        "CALL {P}.rewrite_data_files(table => '{T}', options => map('rewrite-all', 'true'))",
    )
    assert story.expire().summary["snapshots"] == 2, "main and the tag"
    table.check_newcomers()

    assert list(table.live_bytes_by_writer()) == ["Spark job on sales.orders"]
    [run] = {commit["run_id"] for commit in console.items(f"/tables/{table.id}/commits")} - {""}
    assert f"spark.app.id={run}" == "=".join(old_spark.sql("SET spark.app.id")[0])
