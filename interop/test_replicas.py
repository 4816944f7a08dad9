"""Two replicas share a lake on PostgreSQL, and one is killed inside a table's last transaction."""

import socket
import sqlite3
from contextlib import ExitStack, closing
from itertools import count, pairwise

import pyarrow as pa
import pytest
from pyiceberg.catalog import load_catalog

from comparison import assert_same
from harness.console import start_console
from harness.files import Files
from harness.oracle import Oracle
from harness.postgres import start_postgres
from harness.processes import HOST

TABLES = ("held", "orders", "events")
# By then the update has written the table's usage, commits and partitions, and has not committed.
HOLD_NEXT_UPDATE = """
    DROP SEQUENCE IF EXISTS updates; CREATE SEQUENCE updates;
    CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF (SELECT name FROM tables WHERE id = NEW.table_id) = 'held' THEN
            IF nextval('updates') = 1 THEN PERFORM pg_sleep(600); END IF;
        END IF;
        RETURN NEW;
    END $$;
    CREATE OR REPLACE TRIGGER hold BEFORE INSERT ON table_details FOR EACH ROW EXECUTE FUNCTION hold();
    -- The tables have one new writer, and whichever makes it keeps the others waiting until it commits.
    CREATE OR REPLACE FUNCTION go_last() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE (SELECT name FROM tables WHERE id = NEW.table_id) = 'held'
            AND NOT EXISTS (SELECT 1 FROM tables WHERE state = 'active') LOOP
            PERFORM pg_sleep(0.05);
        END LOOP;
        RETURN NEW;
    END $$;
    CREATE OR REPLACE TRIGGER go_last BEFORE INSERT ON table_moves FOR EACH ROW EXECUTE FUNCTION go_last();
"""
HELD = "SELECT 1 FROM pg_stat_activity, updates WHERE wait_event = 'PgSleep' AND is_called"
USAGE = """
    SELECT name, day, class, bytes, late_days, late_ms FROM usage_by_table JOIN tables ON id = table_id ORDER BY 1, 2, 3
"""


class Replicas(dict):
    """The running replicas of one database, by name."""

    def __init__(self, postgres, stack, folders):
        super().__init__()
        self.postgres, self._stack, self._folders, self._numbers = postgres, stack, folders, count(1)
        self._url = postgres.create_database("console")

    def add(self):
        name = f"replica-{next(self._numbers)}"
        variables = {
            "LAKEHOUSE_DATABASE": self._url,
            "LAKEHOUSE_SECRET_KEY": "a key that the replicas share",
            "LAKEHOUSE_REPLICA": name,
        }
        self[name] = self._stack.enter_context(start_console(self._folders.mktemp(name), variables))

    def any(self):
        return next(iter(self.values()))

    def sql(self, statements):
        return self.postgres.sql(statements, "console")


@pytest.fixture
def replicas(tmp_path_factory):
    with start_postgres() as postgres, ExitStack() as stack:
        started = Replicas(postgres, stack, tmp_path_factory)
        started.add()
        started.add()
        yield started


@pytest.fixture
def small_catalog(tmp_path):
    properties = {"uri": f"sqlite:///{tmp_path}/catalog.db"}
    catalog = load_catalog("small", warehouse=f"file://{tmp_path}", **properties)
    catalog.create_namespace("db")
    catalog.create_table("db.orders", pa.schema([("id", pa.int64())]))
    return properties | {"catalog-name": "small"}


def kill_in_mid_sweep(replicas, catalog):
    """Kills the replica that is sweeping, once the other tables are saved, and waits for the job to end."""
    watcher = replicas.any()

    def active_job():
        return watcher.call("GET", f"/catalogs/{catalog}")["active_job"]

    watcher.process.wait_until(
        "only the held table is left",
        lambda: replicas.sql(HELD) and active_job()["progress"]["changed"] == len(TABLES) - 1,
    )
    job = active_job()
    replicas.pop(job["replica"]).process.handle.kill()

    [(name, survivor)] = replicas.items()
    path = f"/jobs/{job['id']}"
    survivor.process.wait_until("the job ends", lambda: survivor.call("GET", path)["finished_at"])
    job = survivor.call("GET", path)
    assert (job["state"], job["replica"], job["attempt"]) == ("succeeded", name, 1)
    assert (job["progress"]["changed"], job["progress"]["failures"]) == (1, []), "it goes on where the other stopped"


def test_a_replica_is_killed_in_mid_sweep(replicas, lakes, spark, seaweed, tmp_path_factory):
    lake = lakes.hadoop_local()
    spark.add_catalog(lake.name, lake.spark)
    oracles = {table: Oracle(spark, Files(seaweed)) for table in TABLES}
    folder = tmp_path_factory.mktemp("undisturbed")

    def write(*statements):
        for table in TABLES:
            spark.sql(*(statement.format(f"{lake.name}.db.{table}") for statement in statements))

    def compare(undisturbed, step):
        assert undisturbed.sweep(lake.name)["state"] == "succeeded"
        for table, oracle in oracles.items():
            expected = oracle.look(f"{lake.name}.db.{table}")
            for console in (replicas.any(), undisturbed):
                assert_same(console.figures(console.tables(lake.name)[f"db.{table}"]["id"]), expected, step)
        # Cost is these byte-milliseconds at a price, and over the API it would move with the clock.
        with closing(sqlite3.connect(folder / "data" / "lakehouse.db")) as database:
            usage = [[str(value) for value in row] for row in database.execute(USAGE)]
        assert len(usage) >= 2 * len(TABLES)
        assert replicas.sql(USAGE) == usage, step

    with start_console(folder) as undisturbed:
        write(
            "CREATE TABLE {} (id bigint, region int) USING iceberg PARTITIONED BY (region)",
            "INSERT INTO {} SELECT id, id % 3 FROM range(300)",
        )
        replicas.sql(HOLD_NEXT_UPDATE)
        for console in (replicas.any(), undisturbed):
            console.add_catalog(lake.name, lake.type, lake.ours)
        kill_in_mid_sweep(replicas, lake.name)
        compare(undisturbed, "a kill in the first sweep")

        replicas.add()
        write("DELETE FROM {} WHERE id < 2")
        replicas.sql(HOLD_NEXT_UPDATE)
        replicas.any().call("POST", f"/catalogs/{lake.name}/collect")
        kill_in_mid_sweep(replicas, lake.name)
        compare(undisturbed, "a kill in a later sweep")


def test_replicas_fire_each_schedule_once(replicas, small_catalog):
    replicas.sql("""
        CREATE TABLE firings (job bigint, catalog text, at_ms bigint, next_run_ms bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO firings SELECT NEW.id, name, NEW.created_ms, next_run_ms FROM catalogs WHERE name = NEW.catalog;
            RETURN NEW;
        END $$;
        CREATE TRIGGER note AFTER INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION note();
    """)
    catalogs, wanted = [f"catalog{number}" for number in range(4)], 6
    console = replicas.any()
    for name in catalogs:
        console.add_catalog(name, "sql", small_catalog, schedule="@every 1s")

    def firings(name):
        rows = replicas.sql(f"SELECT at_ms, next_run_ms FROM firings WHERE catalog = '{name}' ORDER BY job")
        return [(int(at), int(next_run)) for at, next_run in rows]

    console.process.wait_until("each has fired several times", lambda: all(len(firings(c)) >= wanted for c in catalogs))
    for name in catalogs:
        for (_, due), (fired, following) in pairwise(firings(name)):
            assert due <= fired, f"{name} was queued again before its next run"
            assert due < following
        triggers = [job["trigger"] for job in console.items("/jobs", catalog=name)]
        assert triggers.count("first") == 1
    assert {job["error"] for job in console.items("/jobs")} == {None}


def test_replicas_share_the_sweeps_of_catalogs_that_hang(replicas, small_catalog):
    console, hanging = replicas.any(), 12
    with socket.create_server((HOST, 0)) as silent:
        for number in range(hanging):
            console.add_catalog(f"hangs{number}", "rest", {"uri": f"http://{HOST}:{silent.getsockname()[1]}"})
        console.process.wait_until("all run", lambda: len(console.items("/jobs", state="running")) == hanging)
        assert {job["replica"] for job in console.items("/jobs")} == set(replicas)

        console.add_catalog("healthy", "sql", small_catalog)
        assert console.sweep("healthy")["state"] == "succeeded"


def test_replicas_outlive_a_restart_of_the_database(replicas, small_catalog):
    replicas.any().add_catalog("small", "sql", small_catalog)
    assert replicas.any().sweep("small")["state"] == "succeeded"
    with replicas.postgres.stopped():
        assert not any(console.is_ready() for console in replicas.values())
        with pytest.raises(RuntimeError, match="503"):
            replicas.any().tables("small")
    for console in replicas.values():
        console.process.wait_until("it is ready again", console.is_ready)
        assert console.sweep("small")["state"] == "succeeded"
        assert list(console.tables("small")) == ["db.orders"]
