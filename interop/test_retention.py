"""The what-if for N days against what Spark's expire_snapshots then deletes."""

import json
from datetime import timedelta
from pathlib import Path

DAY_MS = timedelta(days=1) // timedelta(milliseconds=1)
TABLE = "db.orders"


def files_of(folder):
    """Less the metadata files, which no expiry deletes, and Hadoop's checksums."""
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path: path.stat().st_size for path in paths if not path.name.endswith((".metadata.json", ".text"))}


def backdate(folder):
    """Spark stamps a commit with the present, so this puts a day between them, the last half a day ago."""
    version = (folder / "metadata/version-hint.text").read_text()
    path = folder / f"metadata/v{version}.metadata.json"
    table = json.loads(path.read_text())
    newest_first = sorted(table["snapshots"], key=lambda snapshot: -snapshot["sequence-number"])
    for age, snapshot in enumerate(newest_first):
        snapshot["timestamp-ms"] -= age * DAY_MS + DAY_MS // 2
    times = {snapshot["snapshot-id"]: snapshot["timestamp-ms"] for snapshot in newest_first}
    for entry in table["snapshot-log"]:
        entry["timestamp-ms"] = times[entry["snapshot-id"]]
    path.write_text(json.dumps(table))
    path.with_name(f".{path.name}.crc").unlink()


def write_history(spark, catalog):
    name = f"{catalog}.{TABLE}"

    def rows(count):
        return f"SELECT id, uuid() FROM range(0, {count}, 1, 1)"

    spark.sql(
        f"CREATE TABLE {name} (id bigint, note string) USING iceberg"
        " TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.wap.enabled' = 'true')",
        f"INSERT INTO {name} {rows(100)}",
        f"ALTER TABLE {name} CREATE TAG stale RETAIN 2 DAYS",
        f"CALL {catalog}.system.compute_table_stats('{TABLE}')",
        f"INSERT OVERWRITE {name} {rows(200)}",
        f"ALTER TABLE {name} CREATE TAG audit",
        f"INSERT OVERWRITE {name} {rows(300)}",
        f"ALTER TABLE {name} CREATE BRANCH trial WITH SNAPSHOT RETENTION 2 SNAPSHOTS",
        f"ALTER TABLE {name} CREATE BRANCH slow WITH SNAPSHOT RETENTION 6 DAYS",
        f"INSERT OVERWRITE {name}.branch_trial {rows(40)}",
        f"INSERT OVERWRITE {name}.branch_trial {rows(50)}",
        f"INSERT OVERWRITE {name}.branch_slow {rows(60)}",
        f"INSERT OVERWRITE {name}.branch_slow {rows(70)}",
        f"DELETE FROM {name} WHERE id % 7 = 0",
        "SET spark.wap.id = unpublished",
        f"INSERT INTO {name} {rows(80)}",
        "RESET spark.wap.id",
        f"INSERT OVERWRITE {name} {rows(400)}",
    )


def test_what_if_equals_what_spark_frees(lakes, spark, console):
    lake = lakes.hadoop_local()
    folder = Path(lake.folders[0], *TABLE.split("."))
    spark.add_catalog(lake.name, lake.spark)
    write_history(spark, lake.name)
    backdate(folder)
    console.add_catalog(lake.name, lake.type, lake.ours)

    def ask(route, days):
        assert console.sweep(lake.name)["state"] == "succeeded"
        return console.call("GET", f"/tables/{console.tables(lake.name)[TABLE]['id']}/{route}", days=days)

    def names_of_refs():
        return {row.name for row in spark.sql(f"SELECT name FROM {lake.name}.{TABLE}.refs")}

    def expire(days):
        what_if, before, refs = ask("retention", days)["scenarios"][1], files_of(folder), names_of_refs()
        older_than = what_if["older_than"].replace("T", " ")
        spark.sql(
            f"CALL {lake.name}.system.expire_snapshots(table => '{TABLE}', older_than => TIMESTAMP '{older_than}')"
        )
        deleted = {path: size for path, size in before.items() if not path.exists()}
        assert deleted
        assert (what_if["files"], what_if["bytes"]) == (len(deleted), sum(deleted.values()))
        assert what_if["metadata_bytes"] == sum(size for path, size in deleted.items() if path.suffix != ".parquet")
        assert what_if["kept_snapshots"] == len(spark.sql(f"SELECT snapshot_id FROM {lake.name}.{TABLE}.snapshots"))
        assert set(what_if["removed_refs"]) == refs - names_of_refs()
        return deleted

    assert any(path.suffix == ".stats" for path in expire(7))
    expire(1)

    alone = {ref["name"]: ref["alone_bytes"] for ref in ask("refs", 1)["items"]}
    assert set(alone) == {"main", "audit", "trial", "slow"}
    spark.sql(f"ALTER TABLE {lake.name}.{TABLE} DROP TAG audit", f"ALTER TABLE {lake.name}.{TABLE} DROP BRANCH trial")
    assert sum(expire(1).values()) == alone["audit"] + alone["trial"]
