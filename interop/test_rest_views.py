"""Views that Spark made in Iceberg's reference REST catalog."""


def test_rest_views(lakes, spark, console):
    lake = lakes.reference_rest()
    spark.add_catalog(lake.name, lake.spark)
    namespace = f"{lake.name}.{lake.name}.reports"
    first, second = "SELECT 1 AS one", "SELECT 2 AS two, '订单' AS word"
    spark.sql(
        f"CREATE NAMESPACE {namespace}",
        *(f"CREATE VIEW {namespace}.{name} AS {first}" for name in ("daily", "scratch")),
        f"CREATE OR REPLACE VIEW {namespace}.daily AS {second}",
    )
    console.add_catalog(lake.name, lake.type, lake.ours, include=[lake.name])

    def sweep():
        assert console.sweep(lake.name)["state"] == "succeeded"
        views = {view["name"]: view for view in console.items("/views", catalog=lake.name)}
        assert views.keys() == {row.viewName for row in spark.sql(f"SHOW VIEWS IN {namespace}")}
        return views

    versions = console.items(f"/views/{sweep()['daily']['id']}/versions")
    assert [version["queries"] for version in versions] == [
        [{"dialect": "spark", "sql": sql}] for sql in (second, first)
    ]
    assert [column["name"] for column in versions[0]["columns"]] == ["two", "word"]
    spark.sql(f"DROP VIEW {namespace}.scratch")
    assert list(sweep()) == ["daily"]
