"""The usual mistakes, as "Test connection" reports them for real servers."""

import pytest

from harness.console import start_console
from harness.engine_settings import NOWHERE
from harness.processes import HOST
from test_connections import create_tables

STEPS = ["reach", "authenticate", "list", "load_table", "read_manifest"]


@pytest.fixture
def console(seaweed, tmp_path_factory, monkeypatch):
    """Sends what is for any host name to the S3 server as its proxy, so that no name is looked up."""
    for name, value in {"http_proxy": seaweed.s3_endpoint, "https_proxy": NOWHERE, "no_proxy": HOST}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    with start_console(tmp_path_factory.mktemp("console")) as server:
        monkeypatch.undo()
        yield server


def test_mistakes_are_named_at_their_step(lakes, console):
    lake = lakes.sql_s3()
    create_tables(lake, [("sales", "orders")])
    s3 = {key: value for key, value in lake.ours.items() if key.startswith("s3.")}
    jdbc, folders = ("jdbc", lake.ours), ("tables", s3 | {"warehouse": lake.spark["warehouse"]})
    named = {"s3.endpoint": "http://store.test"}
    virtual = named | {"s3.path-style-access": "false"}

    def failure(catalog, mistake):
        kind, properties = catalog
        properties = {key: value for key, value in (properties | mistake).items() if value}
        steps = console.call("POST", "/catalogs/test", {"name": lake.name, "type": kind, "properties": properties})[
            "steps"
        ]
        assert [step["name"] for step in steps] == STEPS
        return next(((step["name"], step["advice"]) for step in steps if step["status"] == "failed"), None)

    assert failure(jdbc, {}) is failure(jdbc, named) is failure(folders, named) is None
    for catalog, mistake, step, advice in [
        (folders, {"warehouse": "s3://missing/warehouse"}, "list", "Check the bucket's name"),
        (folders, virtual, "reach", "Set s3.path-style-access=true"),
        (jdbc, virtual, "load_table", "Set s3.path-style-access=true"),
        (folders, {"s3.endpoint": ""}, "reach", "Set s3.endpoint"),
        (jdbc, {"s3.endpoint": ""}, "load_table", "Set s3.endpoint"),
        (jdbc, {"catalog-name": "other"}, "list", f"Set catalog-name to one of: {lake.name}"),
        (folders, {"s3.secret-access-key": "wrong"}, "authenticate", "Check s3.secret-access-key"),
        (folders, {"s3.endpoint": NOWHERE}, "reach", "s3.endpoint"),
    ]:
        failed_at, given = failure(catalog, mistake)
        assert failed_at == step, mistake
        assert advice in given, mistake
