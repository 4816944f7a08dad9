import os
import re

import pytest

from harness.console import start_console
from harness.files import Files
from harness.hdfs import start_hdfs
from harness.lakes import Lakes
from harness.metastore import start_metastore
from harness.rest_server import start_rest_server
from harness.seaweed import start_seaweed
from harness.spark import Spark

pytest.register_assert_rewrite("comparison")


def pytest_configure():
    if os.environ.get("AWS_EC2_METADATA_DISABLED") != "true" or "LAKEHOUSE_WEED" not in os.environ:
        raise pytest.UsageError("run these tests with interop/run.sh, which installs and configures the engines")


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    with start_seaweed(tmp_path_factory.mktemp("seaweed")) as server:
        yield server


@pytest.fixture(scope="session")
def rest_server(tmp_path_factory):
    with start_rest_server(tmp_path_factory.mktemp("rest")) as server:
        yield server


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with start_hdfs(tmp_path_factory.mktemp("hdfs")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def metastore(tmp_path_factory, hdfs):
    """Hive Metastore 2.3, with its warehouse on HDFS."""
    with start_metastore(tmp_path_factory.mktemp("metastore"), hdfs) as server:
        yield server


@pytest.fixture(scope="session")
def spark(tmp_path_factory, seaweed):
    engine = Spark(tmp_path_factory.mktemp("spark"), seaweed)
    yield engine
    engine.stop()


@pytest.fixture
def console(tmp_path_factory):
    with start_console(tmp_path_factory.mktemp("console")) as server:
        yield server


@pytest.fixture
def lakes(request, tmp_path, seaweed, rest_server):
    name = re.sub(r"\W+", "_", request.node.name.removeprefix("test_")).strip("_")[-40:].strip("_")
    return Lakes(name, tmp_path, seaweed, rest_server)


@pytest.fixture
def follow(spark, console, seaweed, tmp_path_factory):
    """Returns a function that starts comparing one table's figures with Spark's."""
    from comparison import Comparison  # noqa: PLC0415 - after its assertions are registered for rewriting

    def start(lake, table, files=None):
        spark.add_catalog(lake.name, lake.spark)
        return Comparison(lake, table, spark, console, files or Files(seaweed), seaweed, tmp_path_factory)

    return start
