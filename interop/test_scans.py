"""A scan of what Spark wrote, plus planted orphans, equals a listing made without lakehouse."""

from collections import Counter

import pytest

from harness.files import Files, identity
from harness.oracle import Oracle

CLASSES = ("live", "pinned", "history", "metadata", "orphan")


def is_checksum(path):
    name = path.rpartition("/")[2]
    return name.startswith(".") and name.endswith(".crc")


@pytest.mark.parametrize("kind", ["hadoop_local", "sql_s3"])
def test_scan_equals_a_listing(kind, lakes, spark, console, seaweed):
    lake, files = getattr(lakes, kind)(), Files(seaweed)
    spark.add_catalog(lake.name, lake.spark)
    oracle = Oracle(spark, files)
    table, procedures = f"{lake.name}.db.orders", f"{lake.name}.system"
    warehouse = identity(lake.spark["warehouse"]).rstrip("/")
    location, data_path = f"{warehouse}/db/orders", f"{warehouse}/hot/orders"

    def rows(start):
        return f"SELECT id, if(id % 2 = 0, 'e u', 'us/east') AS region FROM range({start}, {start + 100})"

    spark.sql(
        f"CREATE NAMESPACE IF NOT EXISTS {lake.name}.db",
        f"""CREATE TABLE {table} (id bigint, region string) USING iceberg PARTITIONED BY (region)
            TBLPROPERTIES ('write.metadata.previous-versions-max' = '3')""",
        f"INSERT INTO {table} {rows(0)}",
        f"ALTER TABLE {table} CREATE TAG audited",
        f"INSERT OVERWRITE {table} {rows(100)}",
    )
    console.add_catalog(lake.name, lake.type, lake.ours)
    console.sweep(lake.name)
    ours = f"/tables/{console.tables(lake.name)['db.orders']['id']}"
    assert console.call("GET", ours)["bytes"]["orphan"] is None

    # No sweep sees these: the scan has to bring the table up to date by itself.
    spark.sql(
        f"ALTER TABLE {table} SET TBLPROPERTIES ('write.data.path' = '{data_path}')",
        f"INSERT OVERWRITE {table} {rows(200)}",
        f"INSERT INTO {table} {rows(300)}",
    )
    planted = {
        f"{location}/data/region=e+u/00000-9-failed.parquet": 5000,
        f"{location}/data/_temporary/0/100% 完成.parquet": 1234,
        f"{location}/metadata/abandoned-m0.avro": 77,
        f"{data_path}/failed.parquet": 900,
    }
    for path, size in {**planted, f"{location}_backup/kept.parquet": 10}.items():
        files.write(path, b"x" * size)

    def check(subject):
        job = console.scan(subject)
        assert (job["state"], job["progress"]["failures"]) == ("succeeded", []), job
        stored = {path: size for path, (size, _, _) in files.fingerprint([location, data_path], hashed=False).items()}
        listed = {path: size for path, size in stored.items() if not is_checksum(path)}
        expected = {path: reached.get(path, ("orphan", size)) for path, size in listed.items()}
        totals = Counter(dict.fromkeys(CLASSES, 0))
        for path, (byte_class, _) in expected.items():
            totals[byte_class] += listed[path]
        scan = console.items(f"{ours}/scans")[0]
        assert scan["bytes"] == totals
        assert (scan["listed_bytes"], scan["listed_files"]) == (sum(listed.values()), len(listed))
        assert scan["listed_bytes"] + scan["checksums"]["bytes"] == sum(stored.values())
        held = {identity(file["path"]): (file["class"], file["bytes"]) for file in console.items(f"{ours}/files")}
        assert held == expected | reached
        return scan

    reached = oracle.look(table).classes
    scan = check(ours)
    assert all(scan["bytes"].values()), "every class should have bytes"
    assert scan["bytes"]["orphan"] > sum(planted.values()), "metadata files have fallen off the log"
    assert scan["bytes"] == console.call("GET", ours)["bytes"]
    assert (scan["checksums"]["files"] > 0) == (kind == "hadoop_local")
    assert [scan[name]["files"] for name in ("missing", "mismatched", "outside", "changing")] == [0, 0, 0, 0]

    spark.sql(f"CALL {procedures}.expire_snapshots('{table}', older_than => timestamp'2999-01-01', retain_last => 1)")
    reached = oracle.look(table).classes
    lost, cut = sorted(path for path, (byte_class, _) in reached.items() if byte_class == "live")[:2]
    files.delete(lost)
    files.write(cut, b"x" * 10)
    files.delete(f"{data_path}/failed.parquet")
    scan = check(f"/catalogs/{lake.name}")
    assert [example["path"] for example in scan["missing"]["examples"]] == [lost]
    assert (scan["missing"]["bytes"], scan["mismatched"]["bytes"]) == (reached[lost][1], reached[cut][1] - 10)
    assert (scan["ended_orphan_bytes"], scan["flagged"]) == (900, True)
