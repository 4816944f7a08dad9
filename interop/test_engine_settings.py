"""Engines read a table with nothing but the settings that lakehouse writes for them."""

from dataclasses import replace

import pytest

from harness.aws import start_gateway, start_moto
from harness.engine_settings import filled_in, read_with_pyiceberg, read_with_spark
from harness.hadoop_lakes import hive_lake
from harness.lakes import Lake
from harness.postgres import start_postgres
from harness.processes import HOST
from harness.seaweed import READER, REGION
from test_aws import SIGV4, glue_lake

IDS = [1, 2, 3]


def add(lake, spark, console):
    """Writes a table, has lakehouse collect it, and returns its full name."""
    table = f"{lake.name}.{lake.name}.orders"
    spark.add_catalog(lake.name, lake.spark)
    spark.sql(
        f"CREATE NAMESPACE {lake.name}.{lake.name}",
        f"CREATE TABLE {table} (id bigint) USING iceberg",
        f"INSERT INTO {table} VALUES (1), (2), (3)",
    )
    console.add_catalog(lake.name, lake.type, lake.ours, include=[lake.name])
    job = console.sweep(lake.name)
    assert job["state"] == "succeeded", job
    return table


def with_warehouse(lake):
    """A JDBC catalog does not record its warehouse, and Java's asks for one."""
    return replace(lake, ours=lake.ours | {"warehouse": lake.spark["warehouse"]})


@pytest.fixture
def postgres():
    with start_postgres() as server:
        server.create_database("lake")
        yield server


def postgres_lake(name, server, folder):
    login, address = {"jdbc.user": server.user, "jdbc.password": server.password}, f"{HOST}:{server.port}/lake"
    shared = login | {"warehouse": f"file://{folder}/仓库"}
    ours = shared | {"uri": f"postgresql+psycopg2://{address}?connect_timeout=30"}
    return Lake(name, "sql", ours, shared | {"type": "jdbc", "uri": f"jdbc:postgresql://{address}"}, [])


def test_spark_reads_with_the_settings(lakes, spark, console, postgres, metastore, hdfs, tmp_path):
    hive = hive_lake("conf_hive", metastore, hdfs)
    cases = [
        replace(lakes, name="conf_hadoop").hadoop_s3(),
        with_warehouse(replace(lakes, name="conf_sqlite").sql_s3()),
        replace(lakes, name="conf_oauth").reference_rest(),
        replace(lakes, name="conf_rest").seaweed_rest(),
        postgres_lake("conf_postgres", postgres, tmp_path),
        replace(hive, ours=hdfs.properties | {"uri": metastore.uri}),
    ]
    tables = [add(lake, spark, console) for lake in cases]
    settings = "".join(filled_in(console, lake.name, "spark", lake.ours) for lake in cases)

    assert read_with_spark(settings, tables, tmp_path) == dict.fromkeys(tables, IDS)

    # What comes back is what went in, with the console's defaults and Java's spellings written out.
    path_style = {"s3.path-style-access": "true"}
    written_out = {
        "conf_hadoop": path_style,
        "conf_sqlite": path_style | {"catalog-name": "conf_sqlite"},
        "conf_rest": path_style,
        "conf_postgres": {
            "catalog-name": "conf_postgres",
            "uri": f"jdbc:postgresql://{HOST}:{postgres.port}/lake?connectTimeout=30",
        },
    }
    imported = {catalog["name"]: catalog for catalog in console.paste(settings)["catalogs"]}
    for lake in cases:
        catalog = imported[lake.name]
        assert catalog["type"] == lake.type.replace("jdbc", "sql")
        assert catalog["properties"] == lake.ours | written_out.get(lake.name, {})
        definition = {key: catalog[key] for key in ("name", "type", "properties")} | {"include": [lake.name]}
        steps = console.call("POST", "/catalogs/test", definition)["steps"]
        assert [step["status"] for step in steps] == ["passed"] * 5, steps


def test_spark_reads_glue_and_signs_requests(lakes, spark, console, tmp_path):
    signed = replace(lakes, name="conf_sigv4").reference_rest()
    with start_moto(tmp_path) as moto, start_gateway(tmp_path, signed.ours["uri"]) as gateway:
        glue = {"glue.endpoint": moto.endpoint, "s3.endpoint": moto.endpoint, "client.region": REGION}
        keys = {"client.access-key-id": READER.access, "client.secret-access-key": READER.secret}
        cases = [
            replace(glue_lake(moto, "conf_glue"), ours=glue | keys),
            replace(signed, ours=signed.ours | SIGV4 | {"uri": gateway.uri}),
        ]
        tables = [add(lake, spark, console) for lake in cases]
        settings = "".join(filled_in(console, lake.name, "spark", lake.ours) for lake in cases)
        assert read_with_spark(settings, tables, tmp_path) == dict.fromkeys(tables, IDS)


@pytest.mark.parametrize("kind", ["sql_s3", "reference_rest", "seaweed_rest"])
def test_pyiceberg_reads_with_the_settings(kind, lakes, spark, console, tmp_path):
    lake = getattr(lakes, kind)()
    table = add(lake, spark, console)
    assert read_with_pyiceberg(filled_in(console, lake.name, "pyiceberg", lake.ours), table, tmp_path) == IDS
