"""PyIceberg takes a table through its whole life. Spark still supplies the right figures."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from pyiceberg.catalog import load_catalog
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import LongType, NestedField, StringType

SCHEMA = Schema(NestedField(1, "id", LongType()), NestedField(2, "region", StringType()))
SPEC = PartitionSpec(PartitionField(2, 1000, IdentityTransform(), "region"))
NAMED = {"engine-name": "pyiceberg", "app-name": "loader"}


def rows(start, end, regions=("eu", "us")):
    ids = range(start, end)
    return pa.table({"id": list(ids), "region": [regions[i % len(regions)] for i in ids]})


def expire(table):
    table.maintenance.expire_snapshots().older_than(datetime.now(UTC) + timedelta(days=1)).commit()


@pytest.mark.parametrize(
    ("kind", "version"),
    [("sql_local", 1), ("sql_s3", 2), ("seaweed_rest", 2), ("reference_rest", 2)],
)
def test_pyiceberg(kind, version, lakes, follow):
    lake = getattr(lakes, kind)()
    catalog = load_catalog(lake.name, **lake.pyiceberg)
    catalog.create_namespace(lake.name)
    name = f"{lake.name}.orders"
    table = catalog.create_table(name, SCHEMA, partition_spec=SPEC, properties={"format-version": str(version)})
    compared = follow(lake, name)
    compared.check("create")

    table.append(rows(0, 400))
    compared.check("append")
    table.append(rows(400, 600), snapshot_properties=NAMED)
    tagged = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(tagged, "audited").commit()
    compared.check("append and tag")
    table.overwrite(rows(1000, 1300, ["eu"]), overwrite_filter="region = 'eu'", snapshot_properties=NAMED)
    assert compared.check("overwrite").summary["bytes"]["pinned"] > 0
    table.delete("id = 1 or id = 1004")
    assert compared.check("delete").summary["bytes"]["history"] > 0

    head = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_branch(head, "draft").commit()
    table.append(rows(2000, 2100), branch="draft")
    compared.check("append to a branch")
    table.append(rows(3000, 3050))
    compared.check("append beside the branch")
    table.manage_snapshots().rollback_to_snapshot(head).commit()
    assert compared.check("roll back").summary["current_snapshot_id"] == str(head)
    # PyIceberg has no compaction of its own: its users rewrite the table.
    table.overwrite(table.scan().to_arrow().combine_chunks())
    assert compared.check("compact").summary["data_files"] == 2
    compared.check_unchanged()

    if kind != "seaweed_rest":  # which cannot rename
        compared.table = f"{name}_renamed"
        table = catalog.rename_table(name, compared.table)
        compared.check("rename")
    expire(table)
    assert compared.check("expire").summary["snapshots"] == 3, "main, the tag and the branch"
    compared.check_newcomers()
    table.manage_snapshots().remove_tag("audited").remove_branch("draft").commit()
    compared.check("remove the refs")
    expire(table)
    last = compared.check("expire the rest")
    assert last.summary["snapshots"] == 1
    writers = {commit["writer"] for commit in last.commits.values() if commit["expired"]}
    assert writers == {("loader", "pyiceberg"), ("unknown", "unknown")}

    catalog.drop_table(compared.table)
    compared.check_dropped()
