"""Listing real servers, and what a user is told when the settings are wrong."""

import json

import pyarrow as pa
import pytest
from pyiceberg.catalog import load_catalog

from harness.rest_server import TOKEN

ROWS = pa.table({"id": [1, 2, 3]})
WRONG = "wrong-secret-3e8d17"


def create_tables(lake, names):
    catalog = load_catalog(lake.name, **lake.pyiceberg)
    for name in names:
        for depth in range(1, len(name)):
            catalog.create_namespace_if_not_exists(name[:depth])
        catalog.create_table(name, ROWS.schema).append(ROWS)


@pytest.mark.parametrize("kind", ["reference_rest", "seaweed_rest"])
def test_pages_and_nested_namespaces(kind, lakes, console):
    lake = getattr(lakes, kind)()
    top = lake.name
    names = [(top, "a"), (top, "b"), (top, "c"), (top, "eu", "a"), (top, "eu", "west", "a"), (top, "us", "a")]
    if kind == "reference_rest":
        names += [(top, "订单", "a+b")]
    create_tables(lake, names)

    console.add_catalog(lake.name, lake.type, lake.ours, include=[top], exclude=["*.b"])
    job = console.sweep(lake.name)

    assert (job["state"], job["progress"]["failures"]) == ("succeeded", [])
    records = {(*table["namespace"], table["name"]): table["records"] for table in console.tables(lake.name).values()}
    assert records == {name: len(ROWS) for name in names if name[-1] != "b"}


def test_static_token(lakes, console):
    lake = lakes.reference_rest()
    create_tables(lake, [(lake.name, "orders")])
    console.add_catalog(lake.name, "rest", {"uri": lake.ours["uri"], "token": TOKEN}, include=[lake.name])
    console.sweep(lake.name)
    assert console.tables(lake.name)[f"{lake.name}.orders"]["records"] == len(ROWS)


def test_tables_by_path_on_s3(lakes, console):
    lake = lakes.sql_s3()
    create_tables(lake, [("sales", "orders"), ("sales", "refunds")])
    warehouse = lake.pyiceberg["warehouse"]
    s3 = {key: value for key, value in lake.ours.items() if key.startswith("s3.")}
    locations = f"finance.returns={warehouse}/sales/refunds"
    console.add_catalog(lake.name, "tables", s3 | {"warehouse": warehouse, "locations": locations})
    console.sweep(lake.name)
    records = {name: table["records"] for name, table in console.tables(lake.name).items()}
    assert records == {"sales.orders": len(ROWS), "finance.returns": len(ROWS)}


@pytest.mark.parametrize(
    ("kind", "mistake", "advice"),
    [
        pytest.param("sql_s3", {"s3.secret-access-key": WRONG}, "check s3.secret-access-key", id="s3-secret"),
        pytest.param("sql_s3", {"s3.access-key-id": "nobody"}, "check s3.access-key-id", id="s3-key"),
        pytest.param("sql_local", {"catalog-name": "other"}, "set catalog-name to one of", id="catalog-name"),
        pytest.param("reference_rest", {"credential": f"console:{WRONG}"}, "check credential", id="oauth2"),
        pytest.param("reference_rest", {"credential": "", "token": WRONG}, "check token", id="token"),
        pytest.param("reference_rest", {"credential": ""}, "set token or credential", id="no-token"),
    ],
)
def test_wrong_settings(kind, mistake, advice, lakes, console):
    lake = getattr(lakes, kind)()
    create_tables(lake, [(lake.name, "orders")])
    console.add_catalog(lake.name, lake.type, lake.ours, include=[lake.name])
    console.sweep(lake.name)
    [table] = console.tables(lake.name).values()
    before = console.figures(table["id"])
    load_catalog(lake.name, **lake.pyiceberg).load_table((lake.name, "orders")).append(ROWS)

    properties = {key: value for key, value in (lake.ours | mistake).items() if value}
    wrong = {"type": lake.type, "properties": properties, "include": [lake.name]}
    trial = console.call("POST", "/catalogs/test", wrong | {"name": lake.name})
    saved = console.call("PUT", f"/catalogs/{lake.name}", wrong)
    job = console.sweep(lake.name)

    assert not trial["ok"]
    assert any(advice in step["advice"].lower() for step in trial["steps"] if step["status"] == "failed"), trial
    assert advice in json.dumps(job)
    after = console.tables(lake.name)
    assert [listed["id"] for listed in after.values()] == [table["id"]], "the table should not count as dropped"
    assert console.figures(table["id"]) == before
    shown = json.dumps([trial, saved, job, after]) + console.process.log.read_text()
    stored = b"".join(file.read_bytes() for file in (console.process.log.parent / "data").rglob("*") if file.is_file())
    secrets = [
        WRONG,
        *(lake.ours[key].split(":")[-1] for key in ("credential", "s3.secret-access-key") if key in lake.ours),
    ]
    for secret in secrets:
        assert secret not in shown
        assert secret.encode() not in stored
