"""Each kind of catalog, as the engines and as lakehouse are told about it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.rest_server import CLIENT_SECRET, TOKEN, RestServer
from harness.seaweed import BUCKET, READER, REGION, TABLE_BUCKET, WRITER, Seaweed


@dataclass(frozen=True)
class Lake:
    name: str
    type: str
    ours: dict[str, str]
    spark: dict[str, str]
    folders: list[str]
    """Where the catalog and the tables are stored."""
    pyiceberg: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Lakes:
    """Makes lakes of one name. lakehouse gets S3 keys that cannot write."""

    name: str
    folder: Path
    seaweed: Seaweed
    rest_server: RestServer

    def _java_s3(self) -> dict[str, str]:
        return self.seaweed.properties(WRITER) | {
            "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
            "client.region": REGION,
            "s3.path-style-access": "true",
        }

    def hadoop_local(self) -> Lake:
        warehouse = {"warehouse": f"file:{self.folder}"}
        return Lake(self.name, "hadoop", warehouse, warehouse | {"type": "hadoop"}, [str(self.folder)])

    def hadoop_s3(self) -> Lake:
        warehouse = {"warehouse": f"s3a://{BUCKET}/{self.name}"}
        ours = warehouse | self.seaweed.properties(READER)
        return Lake(self.name, "hadoop", ours, warehouse | {"type": "hadoop"}, [warehouse["warehouse"]])

    def _sqlite(self, ours: dict[str, str], warehouse: str, java: dict[str, str]) -> Lake:
        database = self.folder / "catalog.db"
        java = java | {"type": "jdbc", "uri": f"jdbc:sqlite:{database}", "warehouse": warehouse}
        python = self.seaweed.properties(WRITER) | {"uri": f"sqlite:///{database}", "warehouse": warehouse}
        return Lake(self.name, "sql", ours | {"uri": python["uri"]}, java, [str(self.folder), warehouse], python)

    def sql_local(self) -> Lake:
        """When Java creates it, in the second schema version, which also holds views."""
        return self._sqlite({}, f"file://{self.folder}", {"jdbc.schema-version": "V1"})

    def sql_s3(self) -> Lake:
        """When Java creates it, in the first schema version."""
        lake = self._sqlite(self.seaweed.properties(READER), f"s3://{BUCKET}/{self.name}", self._java_s3())
        return replace(lake, type="jdbc", ours=lake.ours | {"uri": lake.spark["uri"]})

    def seaweed_rest(self) -> Lake:
        rest = {"uri": self.seaweed.rest_uri, "prefix": TABLE_BUCKET}
        return Lake(
            self.name,
            "rest",
            rest | self.seaweed.properties(READER) | {"rest-page-size": "1"},
            rest | self._java_s3() | {"type": "rest", "rest-metrics-reporting-enabled": "false"},
            [f"s3://{TABLE_BUCKET}/{self.name}"],
            rest | self.seaweed.properties(WRITER) | {"type": "rest"},
        )

    def reference_rest(self) -> Lake:
        engine = {"type": "rest", "uri": self.rest_server.uri, "token": TOKEN}
        return Lake(
            self.name,
            "rest",
            {"uri": self.rest_server.uri, "credential": f"console:{CLIENT_SECRET}", "rest-page-size": "1"},
            engine | {"io-impl": "org.apache.iceberg.hadoop.HadoopFileIO", "rest-metrics-reporting-enabled": "false"},
            [str(self.rest_server.state)],
            engine,
        )
