"""JDBC catalogs on database servers, in both of Java's schema versions."""

import pytest

from harness.gotest import run_go_tests
from harness.lakes import Lake
from harness.mysql import ADMIN, DATABASES, PASSWORD, start_mysql
from harness.postgres import start_postgres
from harness.processes import HOST
from test_spark import COLUMNS, Story, rows

# Without the second, JdbcCatalog takes the tables of another database for its own.
MARIADB_DRIVER_OPTIONS = "allowPublicKeyRetrieval=true&nullDatabaseMeansCurrent=true"


class Database:
    def __init__(self, scheme, port, user, password):
        self.scheme, self.address, self.user, self.password = scheme, f"{HOST}:{port}", user, password

    def lake(self, name, folder, database, java):
        """Java reaches MySQL with MariaDB's driver."""
        login = {"jdbc.user": self.user, "jdbc.password": self.password}
        ours = login | {"uri": f"jdbc:{self.scheme}://{self.address}/{database}"}
        uri = ours["uri"].replace("jdbc:mysql", "jdbc:mariadb") + "?" + MARIADB_DRIVER_OPTIONS
        spark = login | java | {"type": "jdbc", "uri": uri, "warehouse": f"file://{folder}"}
        return Lake(name, "jdbc", ours, spark, [str(folder)])


@pytest.fixture(scope="module", params=["postgresql", "mariadb", pytest.param("mysql", marks=pytest.mark.matrix)])
def database(request, tmp_path_factory):
    if request.param == "postgresql":
        with start_postgres() as server:
            for name in DATABASES:
                server.create_database(name)
            yield Database("postgresql", server.port, server.user, server.password)
    else:
        with start_mysql(request.param, tmp_path_factory.mktemp(request.param)) as server:
            yield Database(request.param, server.port, ADMIN, PASSWORD)


def test_driver(database):
    scheme = database.scheme.replace("postgresql", "postgres")
    address = f"{scheme}://{database.user}:{database.password}@{database.address}"
    run_go_tests("./catalog/sql", {"LAKEHOUSE_TEST_CATALOG_DATABASE": address})


@pytest.mark.parametrize("schema", ["V0", "V1"])
def test_jdbc(schema, database, tmp_path, spark, follow):
    name = f"jdbc_{database.scheme}_{schema.lower()}"
    lake = database.lake(name, tmp_path, DATABASES[schema == "V1"], {"jdbc.schema-version": schema})
    if schema == "V0":
        # As PyIceberg's users write it.
        driver = "psycopg2" if database.scheme == "postgresql" else "pymysql"
        login = f"{database.user}:{database.password}"
        lake.ours.clear()
        lake.ours["uri"] = f"{database.scheme}+{driver}://{login}@{database.address}/{DATABASES[0]}"
    table = follow(lake, "sales.orders")
    story = Story(spark, table)
    spark.sql(f"CREATE NAMESPACE {name}.sales")
    story.step(f"CREATE TABLE {{T}} {COLUMNS} USING iceberg PARTITIONED BY (region)", "INSERT INTO {T} " + rows(0, 400))
    story.step("ALTER TABLE {T} CREATE TAG audited", "DELETE FROM {T} WHERE id IN (1, 2)")
    table.check_unchanged()
    story.rename()
    if schema == "V1":
        check_view_versions(spark, table)
    spark.sql(f"DROP TABLE {table.in_spark}")
    table.check_dropped()


def check_view_versions(spark, table):
    view, queries = f"{table.lake.name}.sales.recent", ["SELECT id FROM {T}", "SELECT id, '订单' AS kind\nFROM {T}"]
    queries = [query.format(T=table.in_spark) for query in queries]
    spark.sql(*(f"CREATE OR REPLACE VIEW {view} COMMENT 'Recent orders' AS {query}" for query in queries))
    table.check("create a view")
    [listed] = table.console.items("/views")
    versions = table.console.items(f"/views/{listed['id']}/versions")
    assert (listed["namespace"], listed["name"], listed["problem"]) == (["sales"], "recent", "")
    assert [(v["version_id"], v["current"], v["engine"]) for v in versions] == [(2, True, "spark"), (1, False, "spark")]
    assert [v["queries"] for v in reversed(versions)] == [[{"dialect": "spark", "sql": query}] for query in queries]
    assert [column["name"] for column in versions[0]["columns"]] == [row[0] for row in spark.sql(f"DESCRIBE {view}")]

    spark.sql(f"ALTER VIEW {view} RENAME TO {view}_renamed")
    table.check("rename the view")
    assert [(view["id"], view["name"]) for view in table.console.items("/views")] == [(listed["id"], "recent_renamed")]
