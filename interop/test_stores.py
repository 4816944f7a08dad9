"""Tables on GCS, Azure and OSS, and across buckets."""

from collections import Counter
from dataclasses import replace

import pytest
from pyarrow.fs import FileSelector, FileType
from pyiceberg.catalog import load_catalog

from harness.console import inspect_with
from harness.emulators import ACCOUNT, ACCOUNT_KEY, start_azurite, start_gcs
from harness.files import Files
from harness.gotest import run_go_tests
from harness.seaweed import BUCKET, READER, SECOND_BUCKET
from test_pyiceberg import SCHEMA, SPEC, expire
from test_pyiceberg import rows as arrow_rows
from test_spark import COLUMNS, Story, rows


@pytest.fixture(scope="module")
def gcs(tmp_path_factory):
    with start_gcs(tmp_path_factory.mktemp("gcs")) as emulator:
        yield emulator


@pytest.fixture(scope="module")
def azure(tmp_path_factory):
    with start_azurite(tmp_path_factory.mktemp("azurite")) as emulator:
        yield emulator


def test_gcs_store(gcs):
    run_go_tests("./storage/gcs", {"LAKEHOUSE_TEST_GCS_ENDPOINT": gcs.endpoint, "LAKEHOUSE_TEST_GCS_BUCKET": BUCKET})


def test_azure_store(azure):
    variables = {"ENDPOINT": azure.endpoint, "ACCOUNT": ACCOUNT, "KEY": ACCOUNT_KEY}
    run_go_tests("./storage/azure", {f"LAKEHOUSE_TEST_AZURE_{name}": value for name, value in variables.items()})


def pyicebergs_classes(table):
    """Each file's class and size, by its name, from PyIceberg's own metadata tables."""

    def sizes(files):
        return dict(zip(files["file_path"].to_pylist(), files["file_size_in_bytes"].to_pylist(), strict=True))

    classes = {path: ("history", size) for path, size in sizes(table.inspect.all_files()).items()}
    for name, ref in sorted(table.refs().items(), key=lambda named: named[0] == "main"):
        byte_class = "live" if name == "main" else "pinned"
        classes |= {path: (byte_class, size) for path, size in sizes(table.inspect.files(ref.snapshot_id)).items()}
    for path in [
        *table.inspect.metadata_log_entries()["file"].to_pylist(),
        *table.inspect.snapshots()["manifest_list"].to_pylist(),
        *table.inspect.all_manifests()["path"].to_pylist(),
    ]:
        classes[path] = ("metadata", len(table.io.new_input(path)))
    return without_schemes(classes)


def without_schemes(by_path):
    return {path.partition("://")[2]: value for path, value in by_path.items()}


@pytest.mark.parametrize(("store", "scheme"), [("gcs", "gs"), ("azure", "abfs")])
def test_pyiceberg_on(store, scheme, console, tmp_path, request):
    storage = request.getfixturevalue(store).properties
    uri, warehouse = f"sqlite:///{tmp_path}/catalog.db", f"{scheme}://{BUCKET}/pyiceberg"
    writing = {"uri": uri, "warehouse": warehouse, "py-io-impl": "pyiceberg.io.pyarrow.PyArrowFileIO"}
    catalog = load_catalog("in_sql", **storage, **writing)
    catalog.create_namespace("sales")
    table = catalog.create_table("sales.orders", SCHEMA, partition_spec=SPEC)
    console.add_catalog("in_sql", "sql", storage | {"uri": uri})

    def check(name="in_sql"):
        job = console.sweep(name)
        assert (job["state"], job["progress"]["failures"]) == ("succeeded", [])
        ours, theirs = console.figures(console.tables(name)["sales.orders"]["id"]), pyicebergs_classes(table)
        assert without_schemes(ours.classes) == theirs
        totals = Counter()
        for byte_class, size in theirs.values():
            totals[byte_class] += size
        assert {byte_class: size for byte_class, size in ours.summary["bytes"].items() if size} == totals
        assert ours.summary["records"] == len(table.scan().to_arrow())
        assert (ours.summary["snapshots"], ours.summary["warnings"]) == (len(table.snapshots()), [])
        return ours.summary

    table.append(arrow_rows(0, 400))
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "audited").commit()
    check()
    table.overwrite(arrow_rows(1000, 1300, ["eu"]), overwrite_filter="region = 'eu'")
    table.delete("id = 1 or id = 1004")
    assert all(check()["bytes"][byte_class] > 0 for byte_class in ("live", "pinned", "history"))
    expire(table)
    summary = check()

    assert inspect_with(table.location(), storage) == summary
    console.call("DELETE", "/catalogs/in_sql")
    console.add_catalog("by_path", "tables", storage | {"warehouse": warehouse})
    check("by_path")


def oss_properties(seaweed):
    return {
        "oss.endpoint": seaweed.virtual_host_endpoint,
        "client.access-key-id": READER.access,
        "client.access-key-secret": READER.secret,
    }


def test_hadoop_catalog_on_each_store(lakes, spark, seaweed, follow, console, gcs, azure):
    """Spark writes the warehouse through S3A. It is then copied to the other stores, file by file."""
    lake = lakes.hadoop_s3()
    table = follow(lake, "sales.eu.orders")
    inserts = ["INSERT INTO {T} " + rows(0, 40), "INSERT OVERWRITE {T} " + rows(40, 60)]
    expected = Story(spark, table).step(f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region)", *inserts)
    s3 = seaweed.filesystem()
    for file in s3.get_file_info(FileSelector(f"{BUCKET}/{lake.name}", recursive=True)):
        for emulator in (gcs, azure) if file.type == FileType.File else ():
            with s3.open_input_stream(file.path) as source, emulator.filesystem.open_output_stream(file.path) as copy:
                copy.write(source.read())

    connection = f"AccountName={ACCOUNT};AccountKey={ACCOUNT_KEY};BlobEndpoint={azure.endpoint}/{ACCOUNT}"
    for name, bucket, storage in [
        ("on_gcs", f"gs://{BUCKET}", gcs.properties),
        ("on_azure", f"wasbs://{BUCKET}@{ACCOUNT}.blob.core.windows.net", {"adls.connection-string": connection}),
        ("on_oss", f"oss://{BUCKET}", oss_properties(seaweed)),
    ]:
        properties = storage | {"warehouse": f"{bucket}/{lake.name}"}
        console.add_catalog(name, "hadoop", properties, path_map={f"s3://{BUCKET}": bucket})
        job = console.sweep(name)
        assert (job["state"], job["progress"]["failures"]) == ("succeeded", []), name
        figures = console.figures(console.tables(name)[table.table]["id"])
        assert (figures.summary, figures.partitions) == (expected.summary, expected.partitions), name


class FilesWithOSS(Files):
    def _locate(self, path):
        return super()._locate(path.replace("oss://", "s3://", 1))


def test_table_on_oss_and_in_a_second_bucket(lakes, spark, seaweed, follow):
    lake = lakes.sql_s3()
    warehouse, elsewhere = f"oss://{BUCKET}/{lake.name}", f"s3://{SECOND_BUCKET}/{lake.name}"
    lake = replace(
        lake,
        ours=lake.ours | oss_properties(seaweed),
        spark=lake.spark | {"warehouse": warehouse},
        folders=[*lake.folders, elsewhere],
    )
    table = follow(lake, "sales.orders", FilesWithOSS(seaweed))
    story = Story(spark, table)
    story.step(f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region)", "INSERT INTO {T} " + rows(0, 40))
    paths = f"'write.metadata.path' = '{elsewhere}/metadata', 'write.data.path' = '{elsewhere}/data'"
    spanning = story.step(f"ALTER TABLE {{T}} SET TBLPROPERTIES ({paths})", "INSERT INTO {T} " + rows(40, 60))
    places = {(path.split(f"/{lake.name}")[0], byte_class) for path, (byte_class, _) in spanning.classes.items()}
    buckets = (f"oss://{BUCKET}", f"s3://{SECOND_BUCKET}")
    assert places == {(bucket, byte_class) for bucket in buckets for byte_class in ("live", "metadata")}
    assert inspect_with(table.oracle.metadata_file, lake.ours) == spanning.summary
    story.step("DELETE FROM {T} WHERE id IN (1, 41)")
    story.expire()
