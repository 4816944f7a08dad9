"""What is billed beside the tables, on real S3 and HDFS servers, against other clients' listings."""

from collections import Counter
from dataclasses import replace

import pytest
from pyiceberg.catalog import load_catalog

from harness.boto import s3_client
from harness.hadoop_lakes import hadoop_lake
from harness.hdfs import ROOT
from test_pyiceberg import SCHEMA
from test_pyiceberg import rows as arrow_rows

BUCKET = "versioned"
# More than the console asks for in one page.
UPLOADS = 103


def scan(console, catalog):
    assert console.sweep(catalog)["state"] == "succeeded"
    job = console.call("POST", f"/catalogs/{catalog}/scan")

    def ended():
        job.update(console.call("GET", f"/jobs/{job['id']}"))
        return job["state"] not in ("queued", "running") or bool(job["error"])

    console.process.wait_until("the scan ends", ended)
    assert job["state"] == "succeeded", job


def piles_under(console, root):
    return {(pile["kind"], pile["path"].removeprefix(root)): pile for pile in console.items("/other-bytes/piles")}


def sizes(piles):
    return {key: pile["bytes"] for key, pile in piles.items()}


@pytest.fixture
def s3(seaweed):
    with s3_client(seaweed) as call:
        yield call


def test_a_versioned_bucket(lakes, s3, console):
    s3("create_bucket", Bucket=BUCKET)
    s3("put_bucket_versioning", Bucket=BUCKET, VersioningConfiguration={"Status": "Enabled"})
    root = f"s3://{BUCKET}/wh"
    lake = lakes.sql_s3()
    lake = replace(lake, ours=lake.ours | {"warehouse": root}, pyiceberg=lake.pyiceberg | {"warehouse": root})
    catalog = load_catalog(lake.name, **lake.pyiceberg)
    catalog.create_namespace("db")
    for name in ("live", "gone"):
        catalog.create_table(f"db.{name}", SCHEMA, location=f"{root}/db/{name}").append(arrow_rows(0, 50))
    console.add_catalog(lake.name, lake.type, lake.ours)
    console.sweep(lake.name)
    catalog.drop_table("db.gone")

    for key, size in [
        ("wh/db/delta/_delta_log/0.json", 11),
        ("wh/db/delta/part 0+区.parquet", 200),
        ("wh/db/delta/part 0+区.parquet", 300),
        ("wh/db/live/data/expired.parquet", 4000),
        ("wh/tmp/a", 50),
        ("wh_2/a", 7),
        ("wh_2/a", 8),
    ]:
        s3("put_object", Bucket=BUCKET, Key=key, Body="x" * size)
    s3("delete_object", Bucket=BUCKET, Key="wh/db/live/data/expired.parquet")
    uploads = {"wh/db/live/data/big.parquet": [5000, 70], "wh_2/big": [9]}
    for key, parts in (uploads | {f"wh/tmp/{number}": [1] for number in range(UPLOADS)}).items():
        upload = s3("create_multipart_upload", Bucket=BUCKET, Key=key)["UploadId"]
        for number, size in enumerate(parts, 1):
            s3("upload_part", Bucket=BUCKET, Key=key, UploadId=upload, PartNumber=number, Body="x" * size)

    scan(console, lake.name)
    assert console.call("GET", "/other-bytes")["scans"][0]["gaps"] == []
    listed = Counter()
    for version in s3("list_object_versions", Bucket=BUCKET, Prefix="wh/")["Versions"]:
        listed["/".join(version["Key"].split("/")[1:3]), version["IsLatest"]] += version["Size"]
    piles = piles_under(console, root)
    assert sizes(piles) == {
        ("dropped_table", "/db/gone"): listed["db/gone", True],
        ("other_table", "/db/delta"): 311,
        ("unclaimed", "/tmp"): 50,
        ("old_versions", "/db/delta"): 200,
        ("old_versions", "/db/live"): 4000,
        ("unfinished_uploads", "/db/live"): 5070,
        ("unfinished_uploads", "/tmp"): UPLOADS,
    }
    assert piles["dropped_table", "/db/gone"]["table"]["name"] == "gone"
    in_piles = sum(size for (kind, _), size in sizes(piles).items() if kind != "unfinished_uploads")
    assert console.tables(lake.name)["db.live"]["charged_bytes"] + in_piles == listed.total()

    console.add_catalog("second", "tables", lake.ours | {"locations": f"{root}/db/live", "warehouse": ""})
    scan(console, "second")
    assert sizes(piles_under(console, root)) == sizes(piles)


def test_hdfs_with_trash(hdfs, console):
    lake = hadoop_lake("other_bytes", hdfs)
    root = lake.ours["warehouse"]
    hdfs.stripe(f"{root}/cold")
    for name, size in {"cold/a": 900, "db/hive/day=1/000000_0": 40, "db/old/a": 5, "db/old/b": 600}.items():
        hdfs.put(f"{root}/{name}", b"x" * size)
    trashed = hdfs.trash(f"{root}/db/old")
    hdfs.reserve(f"{ROOT}/user/private/.Trash", "private")
    hdfs.reserve(f"{root}/closed", "private")
    owner = trashed.split("/")[4]

    # The first sees less, and says so. The owner of the trash is also the superuser.
    console.add_catalog("guest", "tables", lake.ours | {"hdfs.user": "lakehouse", "locations": f"{root}/none"})
    console.call("POST", "/catalogs/guest/scan")
    console.process.wait_until("the scan ends", lambda: bool(console.call("GET", "/other-bytes")["scans"]))
    summary = console.call("GET", "/other-bytes")
    gaps = {(gap["listing"], gap["reason"]) for gap in summary["scans"][0]["gaps"]}
    assert gaps == {("files", "refused"), ("trash", "refused"), ("old_versions", "unsupported")}
    known = {kind["kind"]: kind["bytes"] for kind in summary["kinds"]}
    assert (known["trash"], known["old_versions"], known["unclaimed"]) == (None, None, 900)

    console.add_catalog(lake.name, lake.type, lake.ours | {"hdfs.user": owner})
    scan(console, lake.name)
    piles = piles_under(console, root)
    assert sizes(piles) == {("unclaimed", "/cold"): 900, ("other_table", "/db/hive"): 40, ("trash", "/db"): 605}
    by_java = hdfs.files(root) | hdfs.files(trashed)
    assert sum(sizes(piles).values()) == sum(size for size, _ in by_java.values())
    classes = [console.call("GET", f"/other-bytes/piles/{pile['id']}")["storage_classes"] for pile in piles.values()]
    assert classes == [{"EC_2_1": 900}, {"REPLICATION_2": 605}, {"REPLICATION_2": 40}]
