"""Glue and roles on moto, and REST catalogs behind SigV4 and with vended credentials."""

import base64
import json
from dataclasses import replace

import pytest

from harness.aws import EXTERNAL_ID, SIGNER, SIGNING, start_gateway, start_moto
from harness.files import Files
from harness.gotest import run_go_tests
from harness.lakes import Lake
from harness.seaweed import BUCKET, REGION, WRITER, Seaweed
from test_connections import ROWS, WRONG, create_tables
from test_spark import COLUMNS, Story, rows

SIGV4 = SIGNING | {
    "rest.auth.type": "sigv4",
    "rest.access-key-id": SIGNER.access,
    "rest.secret-access-key": SIGNER.secret,
}


@pytest.fixture(scope="module")
def moto(tmp_path_factory):
    with start_moto(tmp_path_factory.mktemp("moto")) as server:
        yield server


def test_glue_driver(moto):
    run_go_tests("./catalog/glue", {"LAKEHOUSE_TEST_GLUE_ENDPOINT": moto.endpoint})


def glue_lake(moto, name):
    """Spark writes as it likes. lakehouse has only glue.* keys, which are good for nothing but assuming a role."""
    keys, role = moto.create_reader(name)
    endpoints = {"glue.endpoint": moto.endpoint, "s3.endpoint": moto.endpoint}
    ours = endpoints | {
        "glue.region": REGION,
        "glue.access-key-id": keys.access,
        "glue.secret-access-key": keys.secret,
        "client.assume-role.arn": role,
        "client.assume-role.external-id": EXTERNAL_ID,
        "sts.endpoint": moto.endpoint,
    }
    warehouse = f"s3://{BUCKET}/{name}"
    java = Seaweed(moto.endpoint, "").properties(WRITER) | endpoints
    java |= {"type": "glue", "warehouse": warehouse, "client.region": REGION, "s3.path-style-access": "true"}
    return Lake(name, "glue", ours, java, [warehouse])


def test_glue_through_a_role(moto, spark, console, follow, monkeypatch):
    lake = glue_lake(moto, "glue_role")
    monkeypatch.setattr(console, "sweep", moto.enforcing()(console.sweep))
    table = follow(lake, f"{lake.name}.orders", Files(Seaweed(moto.endpoint, "")))
    story = Story(spark, table)
    spark.sql(f"CREATE NAMESPACE {lake.name}.{lake.name}")
    trino = base64.b64encode(json.dumps({"originalSql": "SELECT 1"}).encode()).decode()
    for other in [
        {"Name": "athena", "TableType": "VIRTUAL_VIEW", "ViewOriginalText": f"/* Presto View: {trino} */"},
        {"Name": "legacy", "TableType": "EXTERNAL_TABLE", "StorageDescriptor": {"Location": "s3://lake/legacy"}},
    ]:
        moto.glue("CreateTable", DatabaseName=lake.name, TableInput=other)

    story.step(f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region)")
    story.write()
    story.rename()
    story.expire()
    table.check_unchanged()

    [view] = console.items("/views", catalog=lake.name)
    assert console.call("GET", f"/views/{view['id']}")["current"]["queries"] == [
        {"dialect": "trino", "sql": "SELECT 1"}
    ]
    others = console.items("/other-tables", catalog=lake.name)
    assert [(other["name"], other["format"], other["location"]) for other in others] == [
        ("legacy", "hive", "s3://lake/legacy")
    ]
    for mistake, advice in [
        ({}, None),
        ({"client.assume-role.external-id": WRONG}, "the role's trust policy"),
        ({"client.assume-role.arn": ""}, "allow glue:GetDatabases"),
        ({"client.assume-role.arn": "", "glue.secret-access-key": WRONG}, "check glue.secret-access-key"),
    ]:
        with moto.enforcing():
            expect_trial(console, lake, mistake, advice)
    spark.sql(f"DROP TABLE {table.in_spark}")
    table.check_dropped()


def expect_trial(console, lake, mistake, advice):
    properties = {key: value for key, value in (lake.ours | mistake).items() if value}
    body = {"name": "trial", "type": lake.type, "properties": properties, "include": [lake.name]}
    trial = console.call("POST", "/catalogs/test", body)
    assert trial["ok"] == (advice is None), trial
    assert advice is None or advice.lower() in json.dumps(trial).lower(), json.dumps(trial)


def test_sigv4_beside_oauth(lakes, console, tmp_path):
    lake = lakes.reference_rest()
    names = [(lake.name, "orders"), (lake.name, "订单", "a+b"), (lake.name, "eu", "west", "a~b")]
    create_tables(lake, names)
    with start_gateway(tmp_path, lake.ours["uri"]) as gateway:
        lake = replace(lake, ours=lake.ours | SIGV4 | {"uri": gateway.uri})
        console.add_catalog(lake.name, "rest", lake.ours, include=[lake.name])
        job = console.sweep(lake.name)
        assert (job["state"], job["progress"]["failures"]) == ("succeeded", [])
        records = {name: table["records"] for name, table in console.tables(lake.name).items()}
        assert records == {".".join(name): len(ROWS) for name in names}

        expect_trial(console, lake, {}, None)
        expect_trial(console, lake, {"rest.secret-access-key": WRONG}, "check rest.secret-access-key")
        expect_trial(console, lake, {"rest.auth.type": ""}, "set rest.auth.type=sigv4")
        expect_trial(console, lake, {"credential": ""}, "HTTP 401")


def test_vended_keys_that_expire_in_mid_use(lakes, spark, seaweed, follow, tmp_path):
    lake = lakes.seaweed_rest()
    with start_gateway(tmp_path, lake.ours["uri"], seaweed) as gateway:
        # One request at a time, or others could use up a renewed key before the one that it was renewed for.
        ours = SIGV4 | {"uri": gateway.uri, "prefix": lake.ours["prefix"], "max-concurrent-requests": "1"}
        table = follow(replace(lake, ours=ours), f"{lake.name}.orders")
        story = Story(spark, table)
        spark.sql(f"CREATE NAMESPACE {lake.name}.{lake.name}")
        inserts = ["INSERT INTO {T} " + rows(start, start + 50) for start in range(0, 200, 50)]
        story.step(f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region)", *inserts)
        story.step("DELETE FROM {T} WHERE id = 1", *inserts[:2])
        counts = gateway.counts()
    assert counts["renewed"] == counts["ExpiredToken"] >= 3
    assert not counts.keys() & {"AccessDenied", "SignatureDoesNotMatch"}
